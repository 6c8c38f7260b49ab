package dev.sluice.internal.watch;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.MapMaker;
import dev.sluice.api.PoolDump;
import dev.sluice.internal.pool.Desk;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Observer;
import dev.sluice.internal.pool.Running;
import dev.sluice.internal.queue.Arrival;
import dev.sluice.internal.wait.Headroom;
import dev.sluice.internal.wait.Log;
import java.lang.System.Logger.Level;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One pool's dumps, whether asked for, set off by a rejection, or taken by its watchdog. Also lists the live pools. */
public final class Diagnostics implements Observer {

    private static final AtomicBoolean REHEARSED = new AtomicBoolean();

    /** Weak, so that a pool that has been dropped, and has no thread, can still be collected. */
    private static final Set<Manager> LIVE =
            Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

    private final Manager manager;
    private final RateLimit rejectionDumps = new RateLimit(TimeUnit.MINUTES.toNanos(10));
    private volatile @Nullable Watchdog watchdog;

    public Diagnostics(Manager manager) {
        this.manager = manager;
    }

    /** Called once the pool is whole. */
    public void start() {
        manager.observe(this);
        LIVE.add(manager);
        reconfigured();
    }

    public static List<Manager> livePools() {
        // Not by a stream, which would count on the set to keep its size.
        return ImmutableList.sortedCopyOf(Comparator.comparing(Manager::name), LIVE);
    }

    /** Dumps have a logger of their own, so that they can be routed or silenced apart from the rest. */
    static System.Logger logger() {
        return System.getLogger("dev.sluice.dump");
    }

    public PoolDump dump() {
        Headroom.checkAmple();
        return new Dumper(manager, this::ageOf).dump();
    }

    private long ageOf(Running task) {
        Watchdog watching = watchdog;
        if (task.startedAt() != Arrival.UNKNOWN) {
            return Math.max(0, manager.platform().nanoTime() - task.startedAt());
        }
        return watching == null ? 0 : watching.ageOf(task);
    }

    @Override
    public void threwForFull(Desk desk) {
        if (!rejectionDumps.tryAcquire(manager.platform().nanoTime())) {
            return;
        }
        try {
            inBackground(() -> logger().log(
                            Level.WARNING,
                            () -> "Pool \"" + desk.name()
                                    + "\" is full, and has rejected a task. This is logged at most once in 10 minutes.\n"
                                    + dump()));
        } catch (RuntimeException | OutOfMemoryError noThread) { // The submitter must get its own exception.
            Log.log(Level.WARNING, desk.name(), "is full, and could not start a thread to take a dump", noThread);
        }
    }

    /** On a daemon that the pool does not wait for, so a report that blocks keeps neither the pool nor the JVM alive. */
    void inBackground(Runnable report) {
        Thread thread = manager.platform().newDaemon(report);
        thread.setName(manager.name() + "-dump");
        thread.start();
    }

    @Override
    public void reconfigured() {
        if (!Watchdog.isWanted(manager.config())) {
            return;
        }
        try {
            watchdog().start();
            rehearseDump();
        } catch (RuntimeException | OutOfMemoryError noThread) { // The settings are in force, so do not throw.
            Log.log(Level.WARNING, manager.name(), "could not start its watchdog; reconfigure to retry", noThread);
        }
    }

    /** A report is likeliest when memory is short, and a class whose first use finds the heap full is dead for good. */
    private void rehearseDump() {
        if (!REHEARSED.getAndSet(true)) {
            var unused = dump().toString();
        }
    }

    private synchronized Watchdog watchdog() {
        Watchdog made = watchdog;
        if (made == null) {
            made = new Watchdog(manager, new Reporter(manager, this));
            watchdog = made;
        }
        return made;
    }

    @Override
    public void ended() {
        LIVE.remove(manager);
    }
}

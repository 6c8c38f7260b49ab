package dev.sluice.internal.diagnostics;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.MapMaker;
import dev.sluice.api.PoolDump;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.pool.DiagnosticsHook;
import dev.sluice.internal.pool.PoolCore;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.RateLimit;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.util.Timestamps;
import dev.sluice.internal.worker.RunningTask;
import java.lang.System.Logger.Level;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One pool's dumps, whether asked for, set off by a rejection, or taken by its watchdog. Also lists the live pools. */
public final class Diagnostics implements DiagnosticsHook {

    private static final AtomicBoolean REHEARSED = new AtomicBoolean();

    /** Weak, so that a pool that has been dropped, and has no thread, can still be collected. */
    private static final Set<PoolCore> LIVE =
            Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

    private final PoolCore core;
    private final RateLimit rejectionDumps = new RateLimit(TimeUnit.MINUTES.toNanos(10));
    private volatile @Nullable Watchdog watchdog;

    public Diagnostics(PoolCore core) {
        this.core = core;
    }

    /** Called once the pool is whole. */
    public void start() {
        core.setDiagnostics(this);
        LIVE.add(core);
        reconfigured();
    }

    public static List<PoolCore> livePools() {
        // Not by a stream, which would count on the set to keep its size.
        return ImmutableList.sortedCopyOf(Comparator.comparing(PoolCore::name), LIVE);
    }

    /** Dumps have a logger of their own, so that they can be routed or silenced apart from the rest. */
    static System.Logger logger() {
        return System.getLogger("dev.sluice.dump");
    }

    public PoolDump dump() {
        StackSpace.checkAmple();
        return new Dumper(core, this::ageOf).dump();
    }

    private long ageOf(RunningTask task) {
        Watchdog observer = watchdog;
        if (task.startedAt() != Timestamps.UNKNOWN) {
            return Math.max(0, core.platform().nanoTime() - task.startedAt());
        }
        return observer == null ? 0 : observer.ageOf(task);
    }

    @Override
    public void rejectedAsFull(ExecutorContext context) {
        if (!rejectionDumps.tryAcquire(core.platform().nanoTime())) {
            return;
        }
        try {
            inBackground(() -> logger().log(
                            Level.WARNING,
                            () -> "Pool \"" + context.name()
                                    + "\" is full, and has rejected a task. This is logged at most once in 10 minutes.\n"
                                    + dump()));
        } catch (RuntimeException | OutOfMemoryError noThread) { // The submitter must get its own exception.
            Log.log(Level.WARNING, context.name(), "is full, and could not start a thread to take a dump", noThread);
        }
    }

    /** On a daemon that the pool does not wait for, so a report that blocks keeps neither the pool nor the JVM alive. */
    void inBackground(Runnable report) {
        Thread thread = core.platform().newDaemon(report);
        thread.setName(core.name() + "-dump");
        thread.start();
    }

    @Override
    public void reconfigured() {
        if (!Watchdog.isWanted(core.config())) {
            return;
        }
        try {
            watchdog().start();
            rehearseDump();
        } catch (RuntimeException | OutOfMemoryError noThread) { // The settings are in force, so do not throw.
            Log.log(Level.WARNING, core.name(), "could not start its watchdog; reconfigure to retry", noThread);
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
            made = new Watchdog(core, new TroubleReporter(core, this));
            watchdog = made;
        }
        return made;
    }

    @Override
    public void ended() {
        LIVE.remove(core);
    }
}

package dev.sluice.internal.diagnostics;

import dev.sluice.api.PoolDump;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.pool.DiagnosticsHook;
import dev.sluice.internal.pool.PoolCore;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.util.Timestamps;
import dev.sluice.internal.worker.RunningTask;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Puts together one pool's dumps, watchdog and reports. It also lists the live pools. */
public final class Diagnostics implements DiagnosticsHook {

    private static final AtomicBoolean DUMP_PRELOADED = new AtomicBoolean();

    /** Weak, so that an unreachable pool with no thread can still be collected. */
    private static final Set<PoolCore> POOLS =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private final PoolCore pool;
    private final TroubleReporter reporter;
    private volatile @Nullable Watchdog watchdog;

    public Diagnostics(PoolCore pool) {
        this.pool = pool;
        reporter = new TroubleReporter(pool.context(), this::dump);
    }

    /** Called once the pool is fully constructed. */
    public void start() {
        pool.setDiagnostics(this);
        POOLS.add(pool);
        reconfigured();
    }

    public static List<PoolCore> livePools() {
        List<PoolCore> live = new ArrayList<>(POOLS);
        live.removeIf(PoolCore::hasEnded);
        live.sort(Comparator.comparing(PoolCore::name));
        return live;
    }

    public PoolDump dump() {
        StackSpace.checkAmple();
        return new Dumper(pool, this::ageOf).dump();
    }

    private long ageOf(RunningTask task) {
        Watchdog current = watchdog;
        if (task.startedAt() != Timestamps.UNKNOWN) {
            return Math.max(0, pool.platform().nanoTime() - task.startedAt());
        }
        return current == null ? 0 : current.ageOf(task);
    }

    @Override
    public void rejectedAsFull(ExecutorContext context) {
        reporter.reportRejection(context.name());
    }

    @Override
    public void reconfigured() {
        if (!Watchdog.isWanted(pool.config())) {
            return;
        }
        try {
            watchdog().scheduleCheck();
            // A report is likeliest when memory is short, and a class whose initializer fails can never be used.
            if (!DUMP_PRELOADED.getAndSet(true)) {
                var unused = dump().toString();
            }
        } catch (RuntimeException | OutOfMemoryError noThread) { // The settings are in force, so do not throw.
            Log.log(Level.WARNING, pool.name(), "could not start its watchdog; reconfigure to retry", noThread);
        }
    }

    private synchronized Watchdog watchdog() {
        Watchdog made = watchdog;
        if (made == null) {
            made = new Watchdog(pool, reporter, pool.daemonAlarmScheduler("watchdog"));
            watchdog = made;
        }
        return made;
    }
}

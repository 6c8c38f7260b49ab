package dev.sluice.internal.diagnostics;

import dev.sluice.api.PoolDump;
import dev.sluice.api.Trouble;
import dev.sluice.api.internal.TroubleImpl;
import dev.sluice.internal.pool.PoolCore;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.RateLimit;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Tells the log and the listeners what a watchdog has found, each kind at most once a minute. Labels, log handlers and
 * listeners are users' code, so none of this runs on the watchdog's thread.
 */
final class TroubleReporter {

    /** A log handler or listener that never returns keeps a thread for each report, so it gets no more than this many. */
    private static final int MOST_INSIDE = 8;

    private final PoolCore core;
    private final Diagnostics diagnostics;
    private final RateLimit longTasks = onceAMinute();
    private final RateLimit saturation = onceAMinute();
    private final RateLimit deadlocks = onceAMinute();
    private final AtomicInteger inLog = new AtomicInteger();
    private final AtomicInteger inListeners = new AtomicInteger();

    TroubleReporter(PoolCore core, Diagnostics diagnostics) {
        this.core = core;
        this.diagnostics = diagnostics;
    }

    private static RateLimit onceAMinute() {
        return new RateLimit(TimeUnit.MINUTES.toNanos(1));
    }

    /** Does nothing if it is too soon, or if memory runs out. Otherwise it runs {@code onceMade} before it tells. */
    void report(Trouble.Kind kind, Supplier<String> summary, Runnable onceMade) {
        RateLimit limit = kind == Trouble.Kind.LONG_TASK ? longTasks : saturation;
        if (!limit.tryAcquire(core.platform().nanoTime())) {
            return;
        }
        try {
            diagnostics.inBackground(() -> {
                try {
                    makeAndTell(kind, summary, onceMade);
                } catch (OutOfMemoryError heapFull) {
                    limit.reset();
                }
            });
        } catch (OutOfMemoryError noThread) {
            limit.reset();
        }
    }

    private void makeAndTell(Trouble.Kind kind, Supplier<String> summary, Runnable onceMade) {
        String found = summary.get();
        PoolDump dump = diagnostics.dump();
        boolean deadlocked = !dump.deadlocks().isEmpty();
        Trouble trouble = deadlocked
                ? new TroubleImpl(
                        Trouble.Kind.DEADLOCK, "deadlock: " + dump.deadlocks().get(0), dump)
                : new TroubleImpl(kind, found, dump);
        String message = "Pool \"" + core.name() + "\": " + trouble.summary() + "\n" + dump;
        onceMade.run();
        if (!deadlocked || deadlocks.tryAcquire(core.platform().nanoTime())) {
            withinBound(inLog, () -> log(message));
            withinBound(inListeners, () -> core.context().listeners().troubleFound(trouble));
        }
    }

    private void log(String message) {
        try {
            Diagnostics.logger().log(Level.WARNING, message);
        } catch (Throwable thrown) { // The listeners must still hear.
            Log.log(Level.WARNING, core.name(), "could not log a dump", thrown);
        }
    }

    private static void withinBound(AtomicInteger inside, Runnable usersCode) {
        int calls = inside.incrementAndGet();
        try {
            if (calls <= MOST_INSIDE) {
                usersCode.run();
            }
        } finally {
            inside.decrementAndGet();
        }
    }
}

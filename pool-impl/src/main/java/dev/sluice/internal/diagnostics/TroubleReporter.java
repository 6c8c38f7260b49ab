package dev.sluice.internal.diagnostics;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.sluice.api.PoolDump;
import dev.sluice.api.Trouble;
import dev.sluice.api.internal.TroubleImpl;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.RateLimit;
import java.lang.System.Logger.Level;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/**
 * Reports trouble, with a dump, at a limited rate. Labels, log handlers and listeners are users' code and may block, so
 * each report runs on a daemon thread that nobody waits for.
 */
final class TroubleReporter {

    /** A log handler or listener that never returns keeps each report's thread, so calls to it are limited. */
    private static final int MAX_CONCURRENT_CALLS = 8;

    private final ExecutorContext pool;
    private final Supplier<PoolDump> dumps;
    private final RateLimit rejections = new RateLimit(MINUTES.toNanos(10));
    private final RateLimit longTasks = new RateLimit(MINUTES.toNanos(1));
    private final RateLimit saturation = new RateLimit(MINUTES.toNanos(1));
    private final RateLimit deadlocks = new RateLimit(MINUTES.toNanos(1));
    private final Semaphore logCalls = new Semaphore(MAX_CONCURRENT_CALLS);
    private final Semaphore listenerCalls = new Semaphore(MAX_CONCURRENT_CALLS);

    TroubleReporter(ExecutorContext pool, Supplier<PoolDump> dumps) {
        this.pool = pool;
        this.dumps = dumps;
    }

    /** Logs that the named pool or child executor is full. */
    void reportRejection(String name) {
        if (!rejections.tryAcquire(pool.platform().nanoTime())) {
            return;
        }
        try {
            Supplier<String> message = () -> "Pool \"" + name
                    + "\" is full, and has rejected a task. This is logged at most once in 10 minutes.\n" + dumps.get();
            inBackground(() -> logger().log(Level.WARNING, message));
        } catch (RuntimeException | OutOfMemoryError noThread) { // The submitter must get its own exception.
            Log.log(Level.WARNING, name, "is full, and could not start a thread to take a dump", noThread);
        }
    }

    /** Does nothing if it is too soon, or if memory runs out. {@code onDumped} runs before anybody is told. */
    void report(Trouble.Kind kind, Supplier<String> summary, Runnable onDumped) {
        RateLimit limit = kind == Trouble.Kind.LONG_TASK ? longTasks : saturation;
        if (!limit.tryAcquire(pool.platform().nanoTime())) {
            return;
        }
        try {
            inBackground(() -> {
                try {
                    dumpAndTell(kind, summary.get(), onDumped);
                } catch (OutOfMemoryError noMemory) {
                    limit.reset();
                }
            });
        } catch (OutOfMemoryError noThread) {
            limit.reset();
        }
    }

    private void inBackground(Runnable report) {
        Thread thread = pool.platform().newDaemon(report);
        thread.setName(pool.name() + "-dump");
        thread.start();
    }

    private void dumpAndTell(Trouble.Kind kind, String summary, Runnable onDumped) {
        PoolDump dump = dumps.get();
        boolean deadlocked = !dump.deadlocks().isEmpty();
        Trouble trouble = deadlocked
                ? new TroubleImpl(
                        Trouble.Kind.DEADLOCK, "deadlock: " + dump.deadlocks().get(0), dump)
                : new TroubleImpl(kind, summary, dump);
        String message = "Pool \"" + pool.name() + "\": " + trouble.summary() + "\n" + dump;
        onDumped.run();
        if (!deadlocked || deadlocks.tryAcquire(pool.platform().nanoTime())) {
            runIfPermitted(logCalls, () -> log(message));
            runIfPermitted(listenerCalls, () -> pool.listeners().troubleFound(trouble));
        }
    }

    private void log(String message) {
        try {
            logger().log(Level.WARNING, message);
        } catch (Throwable thrown) { // The listeners must still be told.
            Log.log(Level.WARNING, pool.name(), "could not log a dump", thrown);
        }
    }

    /** Dumps have a logger of their own, so that they can be routed or silenced apart from the rest. */
    private static System.Logger logger() {
        return System.getLogger("dev.sluice.dump");
    }

    private static void runIfPermitted(Semaphore permits, Runnable usersCode) {
        if (permits.tryAcquire()) {
            try {
                usersCode.run();
            } finally {
                permits.release();
            }
        }
    }
}

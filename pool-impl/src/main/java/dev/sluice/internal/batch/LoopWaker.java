package dev.sluice.internal.batch;

import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Platform;
import java.lang.System.Logger.Level;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Calls an event loop's wake-up. A wake-up that throws is <em>owed</em>: the next result repeats it, and so does a
 * background thread, since there may be no next result.
 *
 * <p>That thread ends when no wake-up is owed, when the pool has ended, or when the queue has been garbage collected.
 */
final class LoopWaker {

    private static final long FIRST_PAUSE_NANOS = 50_000_000;
    private static final long LONGEST_PAUSE_NANOS = 1_000_000_000;

    /** For this long, the retries may hold a worker, and keep alive a queue that only its own wake-up refers to. */
    private static final long GRACE_NANOS = 30_000_000_000L;

    private final Runnable wakeUp;
    private final BooleanSupplier hasResults;
    private final ExecutorContext context;
    private final AtomicBoolean retrying = new AtomicBoolean();
    private volatile boolean failed;

    LoopWaker(Runnable wakeUp, BooleanSupplier hasResults, ExecutorContext context) {
        this.wakeUp = wakeUp;
        this.hasResults = hasResults;
        this.context = context;
    }

    boolean hasFailed() {
        return failed;
    }

    /** Never throws. */
    void wake(boolean onWorker) {
        Throwable thrown = tryWake();
        if (thrown == null || !retrying.compareAndSet(false, true)) {
            return;
        }
        Log.log(Level.WARNING, context.name(), "the call that wakes an event loop threw, and will be retried", thrown);
        for (long waited = 0; !tryStartRetries(); waited += FIRST_PAUSE_NANOS) {
            if (!onWorker || waited >= GRACE_NANOS) { // With no thread, a worker retries. A caller is not made to wait.
                retrying.set(false);
                return;
            }
            context.platform().park(this, FIRST_PAUSE_NANOS);
            if (!retry()) {
                return;
            }
        }
    }

    /** Returns what the wake-up threw. */
    private @Nullable Throwable tryWake() {
        if (failed) {
            failed = false;
        }
        // A cancelled task leaves the flag set, and that would close a pipe or a socket that the wake-up writes to.
        boolean interrupted = Thread.interrupted();
        try {
            wakeUp.run();
            return null;
        } catch (Throwable thrown) {
            failed = true;
            return thrown;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private boolean tryStartRetries() {
        try {
            context.platform().newDaemon(new Retries(this)).start();
            return true;
        } catch (RuntimeException | Error noThread) {
            return false;
        }
    }

    /** Repeats the wake-up if it is owed. Returns whether the caller must try again. */
    private boolean retry() {
        if (isOwed() && tryWake() != null) {
            boolean poolIsAlive = !context.poolControl().hasEnded();
            retrying.set(poolIsAlive);
            return poolIsAlive;
        }
        retrying.set(false);
        // A wake-up that has failed just now found the flag still set, and so has started no thread.
        return isOwed() && retrying.compareAndSet(false, true);
    }

    private boolean isOwed() {
        return failed && hasResults.getAsBoolean();
    }

    /** The body of the background thread. After the grace period, it refers to the waker only weakly. */
    private static final class Retries implements Runnable {
        private final Platform platform;
        private final WeakReference<LoopWaker> weak;
        private @Nullable LoopWaker strong;

        Retries(LoopWaker waker) {
            platform = waker.context.platform();
            weak = new WeakReference<>(waker);
            strong = waker;
        }

        @Override
        public void run() {
            long pause = FIRST_PAUSE_NANOS;
            long waited = 0;
            do {
                Thread.interrupted(); // A wake-up may have set the flag, which would end every pause at once.
                platform.park(this, pause);
                waited += pause;
                pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
                if (waited >= GRACE_NANOS) {
                    strong = null;
                }
            } while (retry());
        }

        private boolean retry() {
            LoopWaker waker = strong != null ? strong : weak.get();
            return waker != null && waker.retry();
        }
    }
}

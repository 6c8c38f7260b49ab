package dev.sluice.api;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/**
 * A task that a pool could not take, as a {@link RejectHandler} sees it: why, the numbers at that moment, and the
 * ways to settle it.
 *
 * <p>A task is settled at most once, on the handler's thread, before the handler returns. Any further attempt throws
 * {@link IllegalStateException}.
 */
public interface Rejection {

    /** The name of the pool. */
    String poolName();

    /** Why the task was not taken. A failed {@link #awaitRoom} or {@link #replaceOldest} updates this. */
    RejectReason reason();

    /** The {@code Runnable}, {@code Callable} or {@code Supplier} as submitted. Look at it, but do not run it. */
    Object task();

    /** How many threads the pool had. */
    int threads();

    /** How many tasks were waiting. */
    int queued();

    /** The pool's settings, which hold the limits that those numbers met. */
    PoolConfig config();

    /** An exception to throw, whose message gives the pool's name, the reason and the numbers. */
    RejectedExecutionException toException();

    /**
     * Runs the task on this thread. A failure goes where it would on a worker: to the task's future or, if it has
     * none, to this thread's uncaught-exception handler.
     *
     * @throws RejectedExecutionException for a keyed or scheduled task, which would run out of order or early
     */
    void runInCaller();

    /**
     * Discards the task and cancels its future.
     *
     * @throws RejectedExecutionException if the task is a {@code Future} that Sluice did not make. That may be a
     *     wrapper, and discarding it would leave the real future pending for ever.
     */
    void discard();

    /**
     * Passes the task, with its future, to {@code executor}. If that throws, the task is still unsettled.
     *
     * @throws RejectedExecutionException for a keyed or scheduled task
     */
    void forwardTo(Executor executor);

    /**
     * Discards the oldest queued task to make room for this one.
     *
     * @return false, with the task unsettled, if the pool is not running or the oldest task may not be discarded
     */
    boolean replaceOldest();

    /**
     * Waits for the pool to take the task.
     *
     * @return false, with the task unsettled, if the time ran out, the pool shut down, or this thread was interrupted.
     *     The interrupt flag is kept.
     */
    boolean awaitRoom(Duration timeout);
}

package dev.sluice.api;

import java.time.Duration;
import java.time.temporal.ChronoUnit;

/**
 * Decides what happens to a task that a pool cannot take. It runs on the submitting thread.
 *
 * <p>The stock handlers act only when the pool is {@linkplain RejectReason#isLackOfRoom full or overloaded}. For any other reason they throw
 * {@link java.util.concurrent.RejectedExecutionException}.
 */
@FunctionalInterface
public interface RejectHandler {

    /**
     * Settles the task through one of {@code rejection}'s methods, or throws to reject it. If this returns with the
     * task unsettled, the pool {@linkplain Rejection#discard discards} it.
     */
    void onReject(Rejection rejection);

    /** Throws {@code RejectedExecutionException}. This is the default. */
    static RejectHandler abort() {
        return StockHandler.ABORT;
    }

    /** Runs the task on the submitting thread, which slows the submitter to the pool's pace. */
    static RejectHandler callerRuns() {
        return StockHandler.CALLER_RUNS;
    }

    /** Discards the task and cancels its future. */
    static RejectHandler discard() {
        return StockHandler.DISCARD;
    }

    /** Discards the oldest queued task, cancels its future, and queues the new one. */
    static RejectHandler discardOldest() {
        return StockHandler.DISCARD_OLDEST;
    }

    /** Waits for room, however long that takes. An interrupt or a shutdown ends the wait with a rejection. */
    static RejectHandler block() {
        return block(ChronoUnit.FOREVER.getDuration());
    }

    /** Like {@link #block()}, but rejects the task once {@code timeout} has passed. */
    static RejectHandler block(Duration timeout) {
        return new BlockingHandler(timeout);
    }
}

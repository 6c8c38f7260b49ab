package dev.sluice.internal.task;

import dev.sluice.api.Ending;
import java.util.concurrent.RunnableFuture;
import org.jspecify.annotations.Nullable;

/** A future that Sluice made. It is the one that its caller waits on, so ending it releases that caller. */
public sealed interface PoolFuture<T extends @Nullable Object> extends RunnableFuture<T>
        permits TaskFuture, TrackedFutureTask {

    /** The task as one of these, or null. Quicker than {@code instanceof}, which is slow to fail on Java 17. */
    static @Nullable PoolFuture<?> of(Runnable task) {
        return task instanceof TaskFuture<?> own ? own : task instanceof TrackedFutureTask<?> tracked ? tracked : null;
    }

    /** The text of {@code toString}. It gives the task's class: the task's own text may throw, or print the future. */
    static String describe(PoolFuture<?> future) {
        String pending = "pending " + Wrapper.unwrap(future).getClass().getName();
        String state = future.isCancelled() ? "cancelled" : future.isDone() ? "done" : pending;
        return "Future@" + Integer.toHexString(System.identityHashCode(future)) + "[" + state + "]";
    }

    /** Like {@link #run}, reporting to {@code observer} unless the task has been cancelled or run already. */
    void runObserved(RunObserver observer);

    /** The ending of a task that {@link #runObserved} did not record: somebody who holds the future has cancelled or run it. */
    default Ending externalEnding() {
        return isCancelled() ? Ending.CANCELLED : Ending.COMPLETED;
    }

    /** Fails a task that has not started. */
    void fail(Throwable cause);

    /** Cancels a task that is in no queue and has not started. */
    void cancelUnqueued();

    /** Runs {@code action} once this is done. Call it at most once, before submitting. */
    void whenDone(Runnable action);
}

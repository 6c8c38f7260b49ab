package dev.sluice.internal.task;

import dev.sluice.api.Ending;
import org.jspecify.annotations.Nullable;

/**
 * Watches one thread run tasks. A future reports here from inside its {@code run}, so that its task is counted, and its
 * worker is free, before anybody can have the result.
 */
public interface RunObserver {

    /** Whether the calling thread is the one being watched, and not another that got hold of the same future. */
    boolean observesCurrentThread();

    /** Whether that thread is a worker of the pool that {@code host} is part of, running a task as such. */
    boolean isWorkerOf(FutureOwner owner);

    void beforeBody(Object work);

    void afterBody(Object work, @Nullable Throwable failure);

    void recordEnding(Ending ending);

    /** Says, after {@link #recordEnding}, that users' code is about to run on this thread. */
    void beforeCallbacks();
}

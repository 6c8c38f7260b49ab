package dev.sluice.internal.executor;

import dev.sluice.api.Ending;

/** Records how a task ended, for the pool or child executor that the task was submitted to. */
public interface EndingRecorder {

    ExecutorContext context();

    /** Called once for each task, after its body and before its future completes. */
    void recordEnding(Ending ending);

    /** Called after {@link #recordEnding}, if users' code is about to run on this thread. */
    default void beforeCallbacks() {}
}

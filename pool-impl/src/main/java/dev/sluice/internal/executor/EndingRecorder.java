package dev.sluice.internal.executor;

import dev.sluice.api.Ending;
import dev.sluice.internal.task.TaskFuture;
import org.jspecify.annotations.Nullable;

/** Records how a task ended, for the pool or child executor that the task was submitted to. */
public interface EndingRecorder {

    ExecutorContext context();

    /** Called once for each task, after its body and before its future completes. */
    void recordEnding(Ending ending);

    /** Called after {@link #recordEnding}, if users' code is about to run on this thread. */
    default void beforeCallbacks() {}

    /** For the task that is running: a place for it to keep without a thread; or null if this executor has none. */
    default @Nullable DetachedPlace newDetachedPlace(TaskFuture<?> task) {
        return null;
    }
}

package dev.sluice.internal.worker;

import dev.sluice.internal.executor.EndingRecorder;
import dev.sluice.internal.executor.ExecutorContext;

/**
 * A task that was on a worker when another thread looked.
 *
 * @param serial which of that thread's tasks it is
 * @param startedAt when it started, or {@link Timestamps#UNKNOWN} if tasks are not being timed
 */
public record RunningTask(Thread thread, Runnable task, EndingRecorder recorder, long serial, long startedAt) {

    /** The pool or child executor that the task was submitted to. */
    public ExecutorContext context() {
        return recorder.context();
    }
}

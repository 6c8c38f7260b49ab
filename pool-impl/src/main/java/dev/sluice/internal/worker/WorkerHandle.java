package dev.sluice.internal.worker;

import dev.sluice.internal.executor.EndingRecorder;
import dev.sluice.internal.queue.EnqueueTime;

/** A worker, as the source of tasks that it is draining sees it. Only that worker's thread may use it. */
public interface WorkerHandle {

    /** Whether the worker may start another task. It also clears an interrupt that the last one has left. */
    boolean mayContinue();

    /** Whether {@link #mayContinue} will be false after the first task, because each task gets a new thread. */
    boolean runsOneTask();

    /** Whether the worker is wanted for other elements of the pool's queue. */
    boolean shouldYield();

    /** Where to leave the enqueue time of the next task. */
    EnqueueTime enqueueTime();

    void run(Runnable task, EndingRecorder recorder);

    /** Moves the worker to {@code scope}: see {@link InterruptGuard}. Returns false if it was there already. */
    boolean enterScope(Object scope);

    /** Leaves the present scope, if any, and clears an interrupt that was meant for it. */
    void exitScope();
}

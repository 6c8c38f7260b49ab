package dev.sluice.internal.executor;

/** How a part of a pool announces a change, without knowing which other parts wait for it. None of these throws. */
public interface PoolSignals {

    /** A submit that was rejected may now succeed. This wakes a blocked submitter, and then calls {@link #checkIdle}. */
    void capacityFreed();

    /** The last task or worker may have gone. This wakes those in {@code awaitIdle}, and tries to terminate. */
    void checkIdle();

    /** A worker that was idle, or is new, has a task. */
    void workerBusy();

    /** Something is queued that may have no worker coming for it. */
    void startWorkersIfNeeded();

    /** An error has kept a task from being taken out of the queue, though the pool may have stopped. */
    void taskLeftBehind();
}

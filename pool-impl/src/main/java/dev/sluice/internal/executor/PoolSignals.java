package dev.sluice.internal.executor;

/** How a part of a pool announces a change, without knowing which other parts wait for it. None of these throws. */
public interface PoolSignals {

    /** A worker has retired, a bound has been raised, or a task has left its queue other than for a worker. */
    void capacityFreed();

    /** The pool may now be idle, or able to terminate. Unlike {@link #capacityFreed}, this wakes no submitter. */
    void mayBeIdle();

    /** Something is queued that may have no worker coming for it. */
    void mayNeedWorker();

    /** An error has kept a task from being taken out of the queue, though the pool may have stopped. */
    void taskLeftBehind();
}

package dev.sluice.internal.pool;

import dev.sluice.internal.wait.Waiters;

/** Waits for the moment when a pool has no task at all. */
final class Quiescence {

    private final Manager manager;
    private final Waiters waiters;

    Quiescence(Manager manager) {
        this.manager = manager;
        waiters = new Waiters(manager.platform(), Waiters.Order.OLDEST_FIRST, () -> true);
        waiters.disableSpinning();
    }

    /** Called after anything that can make the pool idle. */
    void signal() {
        waiters.signalAll();
    }

    boolean await(long nanos) throws InterruptedException {
        return waiters.await(() -> isIdle() ? true : null, nanos) != null || isIdle();
    }

    /**
     * Workers are read one by one, and meanwhile a task could pass work to one that has been read. So the reading
     * stands only if no task started, and no worker came or went, while it was taken.
     */
    private boolean isIdle() {
        while (true) {
            long seen = manager.control().get();
            Roster roster = manager.crew().roster();
            long started = roster.started();
            if (!roster.workers().stream().allMatch(worker -> worker.tally().isIdle())) {
                return false;
            }
            boolean drained = manager.queue().isDrained(roster);
            if (!Control.isResizing(seen) && manager.control().get() == seen) {
                return drained && roster.started() == started;
            }
            manager.crew().awaitResize();
        }
    }
}

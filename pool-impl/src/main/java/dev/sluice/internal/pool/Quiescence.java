package dev.sluice.internal.pool;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.wait.Waiters;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Waits for the moment when a pool has no task at all. */
final class Quiescence {

    private final Manager manager;

    /** Made on first use, since most pools are never waited on in this way. */
    private final AtomicReference<@Nullable Waiters> waiters = new AtomicReference<>();

    Quiescence(Manager manager) {
        this.manager = manager;
    }

    /** Called after anything that can make the pool idle. */
    void signal() {
        Waiters waiting = waiters.get();
        if (waiting != null) {
            waiting.signalAll();
        }
    }

    boolean await(long nanos) throws InterruptedException {
        Waiters waiting =
                requireNonNull(waiters.updateAndGet(made -> made == null ? Waiters.plain(manager.platform()) : made));
        return waiting.await(() -> isIdle() ? true : null, nanos) != null;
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
            if (!roster.workers().allMatch(worker -> worker.tally().isIdle())) {
                return false;
            }
            boolean drained = manager.layers().all().stream().noneMatch(Layer::isBusy)
                    && manager.queue().isDrained(roster);
            if (!Control.isResizing(seen) && manager.control().get() == seen) {
                return drained && roster.started() == started;
            }
            manager.crew().awaitResize();
        }
    }
}

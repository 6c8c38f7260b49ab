package dev.sluice.internal.pool;

import com.google.common.collect.Iterables;
import dev.sluice.internal.engine.WorkerManager;
import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.wait.EventCount;
import dev.sluice.internal.worker.WorkerSet;
import dev.sluice.internal.worker.WorkerState;
import dev.sluice.internal.workqueue.WorkQueue;
import java.util.List;

/** Waits for a moment at which a pool has no task at all. */
record Quiescence(
        PoolControl control,
        WorkQueue queue,
        WorkerSet workers,
        WorkerManager manager,
        ChildRegistry children,
        EventCount waiters) {

    /** Called after anything that can make the pool idle. */
    void signal() {
        waiters.signalAll();
    }

    boolean await(long nanos) throws InterruptedException {
        return waiters.await(() -> isIdle() ? true : null, nanos) != null;
    }

    /**
     * Workers are read one by one, and meanwhile a task could submit work to one that has been read already. So the
     * reading counts only if no task started, and no worker came or went, while it was taken.
     */
    private boolean isIdle() {
        while (workers.find(worker -> !worker.counters().isIdle()) == null) { // A quick way out, with no copy.
            long seen = control.get();
            List<WorkerState> all = workers.toList();
            long started = tasksStartedBy(all);
            if (!Iterables.all(all, worker -> worker.counters().isIdle())) {
                return false;
            }
            boolean drained = !Iterables.any(children.all(), ChildExecutor::isBusy) && queue.isQuiescent(all);
            if (manager.isStableSince(seen)) {
                return drained && tasksStartedBy(all) == started;
            }
            manager.awaitStable();
        }
        return false;
    }

    private static long tasksStartedBy(List<WorkerState> workers) {
        long sum = 0;
        for (WorkerState worker : workers) {
            sum += worker.counters().started();
        }
        return sum;
    }
}

package dev.sluice.internal.pool;

import dev.sluice.api.Ending;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.PoolSignals;
import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.workqueue.WorkQueue;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;

/** Takes tasks out of a pool's queue and its child executors for the pool's users, and records each one's ending. */
public record TaskRemover(ExecutorContext context, WorkQueue queue, ChildRegistry children, PoolSignals signals) {

    /** {@code ThreadPoolExecutor.remove}. */
    public boolean remove(Runnable task) {
        StackSpace.check();
        for (Runnable queued : queue.asBlockingQueue()) {
            if (standsFor(queued, task) && queue.remove(queued)) {
                recordCancelled(1);
                QueuedTasks.cancelRemoved(queued);
                return true;
            }
        }
        signals.checkIdle(); // The JDK tries to terminate here, which a caller that has emptied getQueue() may rely on.
        AtomicBoolean removed = new AtomicBoolean();
        removeFromChildrenIf(queued -> !removed.get() && standsFor(queued, task), queued -> {
            removed.set(true);
            QueuedTasks.cancelRemoved(queued);
            return Ending.CANCELLED;
        });
        return removed.get();
    }

    private static boolean standsFor(Runnable queued, Runnable task) {
        return task == queued || Objects.equals(task, QueuedTasks.original(queued));
    }

    /** Takes out each queued task that matches, and records the ending that {@code ender} then gives it. */
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        Runnable capacityFreed = signals::capacityFreed;
        queue.removeIf(filter, task -> context.end(task, ender, capacityFreed));
        removeFromChildrenIf(filter, ender);
        context.recovery().completePending();
    }

    /** {@code ThreadPoolExecutor.purge}. */
    public void purge() {
        StackSpace.check();
        recordCancelled(queue.purge());
        removeFromChildrenIf(QueuedTasks::isCancelled, queued -> Ending.CANCELLED);
    }

    private void removeFromChildrenIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        children.all().forEach(child -> child.removeIf(filter, ender));
    }

    private void recordCancelled(long tasks) {
        context.counters().countEndings(Ending.CANCELLED, tasks);
        signals.capacityFreed();
    }
}

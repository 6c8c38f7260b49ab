package dev.sluice.internal.pool;

import dev.sluice.api.Ending;
import dev.sluice.internal.task.DecoratedRunnable;
import dev.sluice.internal.task.TaskFuture;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;

/** Takes tasks out of a pool's queue and layers for its users, and counts each one. */
public final class Removals {

    private final Manager manager;
    private final WorkQueue queue;

    Removals(Manager manager) {
        this.manager = manager;
        queue = manager.queue();
    }

    /** Takes a task out of the queue, so that it never runs. */
    public boolean remove(Runnable task) {
        for (Runnable queued : queue.asBlockingQueue()) {
            Runnable original = DecoratedRunnable.original(queued);
            if (Objects.equals(task, original) && queue.remove(queued)) {
                countCancelled(1);
                if (original instanceof TaskFuture<?> future) {
                    future.drop();
                }
                return true;
            }
        }
        manager.termination().attempt(); // As in the JDK, which a caller that has emptied getQueue() may rely on.
        return manager.layers().remove(task);
    }

    /** Takes out each queued task that matches, in any layer, and counts the ending that {@code ender} then gives it. */
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        queue.removeIf(filter, task -> {
            manager.ledger().count(ender.apply(task), 1);
            manager.queueShrank();
        });
        manager.layers().all().forEach(layer -> layer.removeIf(filter, ender));
    }

    /** Takes the cancelled futures out of the queue. */
    public void purge() {
        countCancelled(queue.purge());
        manager.layers().purge();
    }

    private void countCancelled(long tasks) {
        manager.ledger().count(Ending.CANCELLED, tasks);
        manager.queueShrank();
    }
}

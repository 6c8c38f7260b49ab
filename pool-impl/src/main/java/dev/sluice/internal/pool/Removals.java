package dev.sluice.internal.pool;

import dev.sluice.api.Ending;
import dev.sluice.internal.task.Agents;
import dev.sluice.internal.task.Callbacks;
import dev.sluice.internal.task.DecoratedRunnable;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.wait.Headroom;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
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
        Headroom.check();
        for (Runnable queued : queue.asBlockingQueue()) {
            if (standsFor(queued, task) && queue.remove(queued)) {
                countCancelled(1);
                endFuture(queued);
                return true;
            }
        }
        manager.lifecycle().attempt(); // As in the JDK, which a caller that has emptied getQueue() may rely on.
        return removeFromLayers(task);
    }

    private boolean removeFromLayers(Runnable task) {
        AtomicBoolean removed = new AtomicBoolean();
        removeFromLayersIf(queued -> !removed.get() && standsFor(queued, task), queued -> {
            removed.set(true);
            endFuture(queued);
            return Ending.CANCELLED;
        });
        return removed.get();
    }

    private static boolean standsFor(Runnable queued, Runnable task) {
        return task == queued || Objects.equals(task, DecoratedRunnable.original(queued));
    }

    private static void endFuture(Runnable queued) {
        Agents.forget(queued);
        if (DecoratedRunnable.original(queued) instanceof TaskFuture<?> future) {
            future.drop();
        }
    }

    /** Takes out each queued task that matches, in any layer, and counts the ending that {@code ender} then gives it. */
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        queue.removeIf(filter, task -> end(task, ender));
        removeFromLayersIf(filter, ender);
        manager.recovery().finishPromises();
    }

    @SuppressWarnings("try") // The deferral acts through the thread.
    private void end(Runnable task, Function<Runnable, Ending> ender) {
        try (Callbacks deferral = Callbacks.defer(manager.platform())) {
            try {
                manager.desk().end(task, ender);
            } finally {
                manager.capacityFreed();
            }
        }
    }

    private void removeFromLayersIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        manager.layers().all().forEach(layer -> layer.removeIf(filter, ender));
    }

    /** Takes the cancelled futures out of the queue and the layers. */
    public void purge() {
        Headroom.check();
        countCancelled(queue.purge());
        removeFromLayersIf(Purges::isCancelled, queued -> Ending.CANCELLED);
    }

    private void countCancelled(long tasks) {
        manager.ledger().count(Ending.CANCELLED, tasks);
        manager.capacityFreed();
    }
}

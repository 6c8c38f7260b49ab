package dev.sluice.internal.workqueue;

import com.google.common.collect.MapMaker;
import dev.sluice.internal.task.QueuedTasks;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/**
 * Purges a plugged-in queue in one pass, and still counts each task once.
 *
 * <p>{@code removeIf} does not say which matches it has removed, and another thread may take one first. Removing them one
 * by one would say, but in quadratic time. So a cancelled task is counted by whoever claims it here first.
 */
final class PurgeTracker {

    private final Set<Runnable> claimed =
            Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

    /** Set before the first pass, so a task that was taken while this was still false is in no pass. */
    private volatile boolean begun;

    private final AtomicInteger passes = new AtomicInteger();

    /** Returns how many tasks the caller is to count. */
    long purge(BlockingQueue<Runnable> queue) {
        begun = true;
        LongAdder won = new LongAdder();
        passes.incrementAndGet();
        try {
            queue.removeIf(task -> {
                boolean cancelled = QueuedTasks.isCancelled(task);
                won.add(cancelled && claimed.add(task) ? 1 : 0);
                return cancelled;
            });
        } finally {
            passes.decrementAndGet();
        }
        return won.sum();
    }

    /** For whoever has taken {@code task} out of the queue: false if a purge has counted it, and so it is gone. */
    boolean claim(Runnable task) {
        if (!begun) {
            return true;
        }
        // A pass that is under way may have seen the task, and may yet find it cancelled.
        boolean contested = passes.get() > 0 || QueuedTasks.isCancelled(task);
        try {
            return !contested || claimed.add(task) || !QueuedTasks.isCancelled(task);
        } catch (Error noMemory) { // The caller has the task, and to count it twice is better than to lose it.
            return true;
        }
    }
}

package dev.sluice.internal.schedule;

import dev.sluice.internal.queue.EnqueueTime;
import dev.sluice.internal.queue.SegmentedQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The scheduled tasks that are due and wait for a worker, earliest first.
 *
 * <p>Alarms fire in order of time, so most tasks wait in a plain queue. The exception is an <em>overdue</em> task: a
 * periodic one whose next run was due before its last run ended. It belongs in the middle of the queue, so it waits in
 * a sorted set, and readers merge the two.
 */
final class DueTasks {

    private final SegmentedQueue<Runnable> queue;
    private final NavigableSet<PeriodicTask> overdue = new TreeSet<>(DueTasks::compare);
    private long nextSequence;

    /** The first of {@link #overdue}, for readers without the lock. */
    private volatile @Nullable PeriodicTask firstOverdue;

    DueTasks(SegmentedQueue<Runnable> queue) {
        this.queue = queue;
    }

    private static int compare(PeriodicTask one, PeriodicTask other) {
        int byTime = Long.compare(one.time(), other.time());
        return byTime != 0 ? byTime : Long.compare(one.overdueSequence, other.overdueSequence);
    }

    /** The task's time must not change while it is here. */
    synchronized void addOverdue(PeriodicTask task, long enqueueTime) {
        task.overdueSince = enqueueTime;
        task.overdueSequence = ++nextSequence;
        overdue.add(task);
        firstOverdue = overdue.first();
    }

    private synchronized boolean removeOverdue(PeriodicTask task) {
        boolean removed = overdue.remove(task);
        firstOverdue = overdue.isEmpty() ? null : overdue.first();
        return removed;
    }

    synchronized List<PeriodicTask> overdue() {
        return new ArrayList<>(overdue);
    }

    boolean remove(ScheduledTask<?> task) {
        return queue.remove(task) || (task instanceof PeriodicTask periodic && removeOverdue(periodic));
    }

    @Nullable
    ScheduledTask<?> peek() {
        PeriodicTask first = firstOverdue;
        ScheduledTask<?> queued = (ScheduledTask<?>) queue.peek();
        return first != null && (queued == null || first.time() < queued.time()) ? first : queued;
    }

    @Nullable
    Runnable poll(@Nullable EnqueueTime enqueueTime) {
        for (PeriodicTask first = firstOverdue; first != null; first = firstOverdue) {
            if (peek() != first) {
                Runnable queued = queue.poll(enqueueTime);
                if (queued != null) {
                    return queued;
                }
            } else if (removeOverdue(first)) {
                if (enqueueTime != null) {
                    enqueueTime.set(first.overdueSince);
                }
                return first;
            }
        }
        return queue.poll(enqueueTime);
    }
}

package dev.sluice.internal.schedule;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The periodic timers whose next run was due before their last one ended, earliest first. Other timers come due in
 * order and can wait in a plain queue, but one of these belongs somewhere in the middle of it.
 */
final class OverdueTasks {
    private final NavigableSet<PeriodicTask> timers = new TreeSet<>(OverdueTasks::compare);
    private long added;

    /** The first of {@link #timers}, for readers without the lock. */
    private volatile @Nullable PeriodicTask first;

    private static int compare(PeriodicTask one, PeriodicTask other) {
        int byTime = Long.compare(one.time(), other.time());
        return byTime != 0 ? byTime : Long.compare(one.lateSerial, other.lateSerial);
    }

    /** The timer's time must not change while it is here. */
    synchronized void add(PeriodicTask timer) {
        timer.lateSerial = ++added;
        timers.add(timer);
        first = timers.first();
    }

    @Nullable
    PeriodicTask peek() {
        return first;
    }

    synchronized boolean remove(PeriodicTask timer) {
        boolean removed = timers.remove(timer);
        first = timers.isEmpty() ? null : timers.first();
        return removed;
    }

    synchronized List<PeriodicTask> toList() {
        return new ArrayList<>(timers);
    }
}

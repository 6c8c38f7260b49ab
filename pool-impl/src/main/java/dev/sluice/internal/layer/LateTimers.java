package dev.sluice.internal.layer;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The periodic timers whose next run was due before their last one ended, earliest first. Other timers come due in
 * order and can wait in a plain queue, but one of these belongs somewhere in the middle of it.
 */
final class LateTimers {
    private final NavigableSet<PeriodicTimer> timers = new TreeSet<>(LateTimers::compare);
    private long added;

    /** The first of {@link #timers}, for readers without the lock. */
    private volatile @Nullable PeriodicTimer first;

    private static int compare(PeriodicTimer one, PeriodicTimer other) {
        int byTime = Long.compare(one.time(), other.time());
        return byTime != 0 ? byTime : Long.compare(one.lateSerial, other.lateSerial);
    }

    /** The timer's time must not change while it is here. */
    synchronized void add(PeriodicTimer timer) {
        timer.lateSerial = ++added;
        timers.add(timer);
        first = timers.first();
    }

    @Nullable
    PeriodicTimer peek() {
        return first;
    }

    synchronized boolean remove(PeriodicTimer timer) {
        boolean removed = timers.remove(timer);
        first = timers.isEmpty() ? null : timers.first();
        return removed;
    }

    synchronized List<PeriodicTimer> toList() {
        return new ArrayList<>(timers);
    }
}

package dev.sluice.internal.adaptive;

import org.jspecify.annotations.Nullable;

/**
 * Turns {@code maxWait} into a number of tasks: as many as the executor finishes in that time. So a submit needs no clock.
 *
 * <p>A queue that absorbs a burst is useful, but one that never empties only adds delay. So once tasks have been
 * rejected from a backlog that has stood for {@code maxWait}, the executor is <em>overloaded</em>, and far fewer may wait.
 */
final class WaitBound {

    private static final int OVERLOAD_DIVISOR = 8;

    /** Even under overload this many may wait, or threads would be idle between arrivals. */
    private static final int FEWEST_UNDER_OVERLOAD = 2;

    /** Old samples fade once the sums hold this many tasks, and this much time. */
    private static final int TASKS_REMEMBERED = 50;

    private static final long NANOS_REMEMBERED = 100_000_000;

    /** Until the sums hold this much time, the pace is not known. */
    private static final long MIN_NANOS = 30_000_000;

    private final long maxWait;
    private double nanos;
    private double finished;
    private double busyNanos;

    /** About how long there has been a backlog. Time without one counts double against it. */
    private long backlogNanos;

    private boolean overloaded;
    private long running;
    private long waiting = Long.MAX_VALUE;

    WaitBound(long maxWait) {
        this.maxWait = maxWait;
    }

    /** @param sample null if the executor has no task, after which there may be no sample for long */
    void update(@Nullable Sample sample, int limit) {
        if (sample == null) {
            backlogNanos = 0;
            overloaded = false;
        } else {
            updatePace(sample);
            updateOverload(sample);
        }
        // With a backlog, no more tasks can run than do. Without one, it is assumed that the whole limit could.
        running = sample != null && (sample.backlogged() || overloaded) ? Math.max(1, sample.running()) : limit;
        // Counting one task more than have finished errs towards accepting, and gives a pace even when none has.
        double clearedInTime = running * (finished + 1) / busyNanos * maxWait;
        double allowed = overloaded
                ? Math.max(clearedInTime / OVERLOAD_DIVISOR, Math.min(clearedInTime, FEWEST_UNDER_OVERLOAD))
                : clearedInTime;
        waiting = nanos < MIN_NANOS ? Long.MAX_VALUE : (long) allowed;
    }

    private void updatePace(Sample sample) {
        double kept = Math.min(1, Math.max(TASKS_REMEMBERED / finished, NANOS_REMEMBERED / nanos));
        nanos = nanos * kept + (double) sample.nanos();
        finished = finished * kept + (double) sample.finished();
        busyNanos = busyNanos * kept + (double) sample.running() * sample.nanos();
    }

    private void updateOverload(Sample sample) {
        long lasting = Math.max(maxWait, NANOS_REMEMBERED);
        backlogNanos = sample.backlogged()
                ? backlogNanos + Math.min(sample.nanos(), lasting - backlogNanos)
                : Math.max(0, backlogNanos - 2 * sample.nanos());
        overloaded = overloaded ? backlogNanos > 0 : sample.rejected() && backlogNanos == lasting;
    }

    boolean isOverloaded() {
        return overloaded;
    }

    /** The most tasks that may wait. */
    long waiting() {
        return waiting;
    }

    /** How many tasks are taken to run beside those. */
    long running() {
        return running;
    }
}

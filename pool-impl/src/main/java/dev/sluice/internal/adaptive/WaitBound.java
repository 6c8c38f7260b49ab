package dev.sluice.internal.adaptive;

/**
 * Turns {@code maxWait} into a number of tasks: as many as the executor finishes in that time. So a submit needs no clock.
 *
 * <p>The pace is learned while the executor is <em>saturated</em>: tasks wait, or the whole limit is in use. At other times
 * one long task can make it look slow, so what is seen then can only show that the learned pace is out of date.
 *
 * <p>A queue that absorbs a burst is useful, but one that never empties only adds delay. So once tasks have been
 * rejected from a backlog that has stood for {@code maxWait}, the executor is <em>overloaded</em>, and far fewer may wait.
 */
final class WaitBound {

    private static final int OVERLOAD_DIVISOR = 8;

    /** Even under overload this many may wait, or threads would be idle between arrivals. */
    private static final int FEWEST_UNDER_OVERLOAD = 2;

    /** A backlog that is younger than this is never an overload, however short {@code maxWait} is. */
    private static final long SHORTEST_OVERLOAD = 100_000_000;

    /** The pace is known after this much saturation. */
    private static final long MIN_NANOS = 30_000_000;

    /** The pace is forgotten once this many tasks have been so many times faster. */
    private static final int DISPROOF = 3;

    private final Pace saturated = new Pace();
    private final Pace sinceSaturated = new Pace();
    private boolean wasSaturated;
    private int wereRunning;

    /** About how long there has been a backlog. Time without one counts double against it. */
    private long backlogNanos;

    private boolean overloaded;
    private int running;

    /** {@code limit} is how many tasks could run now. */
    void update(Sample sample, int limit, long maxWait) {
        boolean isSaturated = sample.waiting() || sample.running() >= limit;
        running = limit;
        if (isSaturated && !wasSaturated) {
            saturated.anticipate(Math.max(0, sample.running() - wereRunning));
        }
        if (isSaturated && sample.nanos() > 0) {
            saturated.add(sample, Math.max(1, sample.running())); // A lane may be getting no thread at all.
            sinceSaturated.clear();
        } else if (!isSaturated && !wasSaturated && !overloaded) {
            sinceSaturated.add(sample, Math.max(wereRunning, sample.running()));
            if (sinceSaturated.finished() >= DISPROOF
                    && sinceSaturated.perThread() > DISPROOF * saturated.perThread()) {
                saturated.clear();
            }
        }
        wasSaturated = isSaturated;
        wereRunning = sample.running();

        long lasting = Math.max(maxWait, SHORTEST_OVERLOAD);
        backlogNanos = sample.backlogged()
                ? backlogNanos + Math.min(sample.nanos(), lasting - backlogNanos)
                : Math.max(0, backlogNanos - 2 * sample.nanos());
        overloaded = overloaded ? backlogNanos > 0 : sample.rejected() && backlogNanos == lasting;
    }

    /** There is no task, and there may be no sample for long. */
    void onIdle() {
        backlogNanos = 0;
        overloaded = false;
    }

    boolean isOverloaded() {
        return overloaded;
    }

    /**
     * The most tasks that may wait.
     *
     * @param dip how many times lower than its usual value the limit is, for a moment, which must cost no burst a task
     */
    long waiting(long maxWait, double dip) {
        if (saturated.nanos() < MIN_NANOS) {
            return Long.MAX_VALUE;
        }
        double clearedInTime = running * saturated.perThread() * maxWait;
        double underOverload =
                Math.max(clearedInTime / OVERLOAD_DIVISOR, Math.min(clearedInTime, FEWEST_UNDER_OVERLOAD));
        return (long) (overloaded ? underOverload : clearedInTime * dip);
    }

    /** How many tasks are taken to run beside those. */
    int running() {
        return running;
    }
}

package dev.sluice.internal.adaptive;

/** How fast tasks have finished of late, for each one that was running. */
final class Pace {

    /** Old samples fade once the sums hold this many tasks, and this much time. */
    private static final int TASKS_REMEMBERED = 50;

    private static final long NANOS_REMEMBERED = 100_000_000;

    private double nanos;
    private double finished;
    private double busyNanos;

    void add(Sample sample, int running) {
        double kept = Math.min(1, Math.max(TASKS_REMEMBERED / finished, NANOS_REMEMBERED / nanos));
        nanos = nanos * kept + (double) sample.nanos();
        finished = finished * kept + (double) sample.finished();
        busyNanos = busyNanos * kept + (double) running * sample.nanos();
    }

    /** Counts tasks that have just started as finished. Until they can finish, the pace would look far too slow. */
    void anticipate(int tasks) {
        finished += tasks;
    }

    void clear() {
        nanos = 0;
        finished = 0;
        busyNanos = 0;
    }

    double nanos() {
        return nanos;
    }

    double finished() {
        return finished;
    }

    /** Tasks a nanosecond. Counting one task too many errs towards accepting, and gives a pace even if none has finished. */
    double perThread() {
        return (finished + 1) / busyNanos;
    }
}

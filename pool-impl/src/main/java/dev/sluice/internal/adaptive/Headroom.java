package dev.sluice.internal.adaptive;

/**
 * The limit for an executor that keeps up with its tasks. It leaves room for chance bursts, so that hardly any task
 * waits. It leaves little more, so that a dependency which then stops answering does not get a flood of calls.
 */
final class Headroom {

    /** How much time with tasks must pass, with none held back, before the limit comes down. */
    private static final long QUIET_NANOS = 20_000_000_000L;

    /** About how far back the usual number of running tasks goes. A burst must hardly move it. */
    private static final double MEMORY_NANOS = 2e9;

    private final Pace pace = new Pace();
    private double nanos;
    private double busyNanos;
    private long quietNanos;
    private int mostRunning;

    void add(Sample sample, int limit) {
        boolean heldBack = sample.isHeldBackBy(limit);
        quietNanos = heldBack ? 0 : quietNanos + sample.nanos();
        mostRunning = heldBack ? 0 : Math.max(mostRunning, sample.running());
        if (!heldBack) {
            pace.add(sample, sample.running());
            double kept = Math.exp(-sample.nanos() / MEMORY_NANOS);
            nanos = nanos * kept + (double) sample.nanos();
            busyNanos = busyNanos * kept + (double) sample.running() * sample.nanos();
        }
    }

    /** The run time while no task was held back. It is 0 if there were no such tasks, or every sample missed them. */
    double runTime() {
        return 1 / pace.perThread();
    }

    /** {@code window} is one that has spare room. The result is not lowered below {@code least}. */
    double limitAfter(Window window, int least) {
        if (window.wasEverHeldBack()) {
            double usual = busyNanos / nanos;
            return Math.max(window.limit(), usual + 4 * Math.sqrt(usual));
        }
        if (quietNanos < QUIET_NANOS) {
            return window.limit();
        }
        double enough = Math.max(least, 2.0 * mostRunning);
        quietNanos = 0;
        mostRunning = 0;
        return Math.min(window.limit(), enough);
    }
}

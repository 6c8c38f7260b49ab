package dev.sluice.internal.adaptive;

import dev.sluice.internal.adaptive.LimitChange.Cause;

/**
 * Suggests a limit without trying any: twice the threads that the present throughput would need, if tasks were as quick
 * as they have been of late.
 */
final class LimitEstimator {

    private static final long WINDOW_NANOS = 500_000_000;

    /** How much of the shortest run time is forgotten in each window that has no backlog. */
    private static final double FORGETTING = 1.05;

    private Window window;
    private LimitChange last;
    private double shortestRunTime = Double.MAX_VALUE;

    LimitEstimator(int limit) {
        window = new Window(limit);
        last = LimitChange.start(limit);
    }

    LimitChange lastChange() {
        return last;
    }

    void update(Sample sample, int max) {
        window.add(sample);
        if (window.nanos() < WINDOW_NANOS || !window.covers(0)) {
            return;
        }
        if (window.meanRunning() >= 0.5) { // Otherwise most samples have missed the tasks.
            shortestRunTime = Math.min(shortestRunTime * (sample.backlogged() ? 1 : FORGETTING), window.runTime());
        }
        double needed = Math.min(window.meanRunning(), window.throughput() / 1e9 * shortestRunTime);
        int limit = (int) Math.min(Math.max(1, Math.ceil(2 * needed)), max);
        last = new LimitChange(last.to(), limit, Cause.OBSERVED, window.throughput(), 0);
        window = new Window(limit);
    }
}

package dev.sluice.internal.adaptive;

import java.util.function.BooleanSupplier;

/**
 * Says when to let one more task start because none is finishing. The running ones may be waiting for queued ones, which
 * only a higher limit can cure. Or they may be waiting for a dependency that has stopped, so it says so seldom.
 */
final class StallDetector {

    private static final long SHORTEST_STALL = 500_000_000;

    /** How long nothing has finished, while the limit held tasks back. */
    private long gap;

    /** The longest such gap of late. Slow tasks have long gaps, which are no stall. */
    private double usualGap;

    private long gapAtLastStep;

    /** @param parked whether every running task is waiting for another thread, and not computing or reading a socket */
    boolean needsAnotherTask(Sample sample, int limit, double runTime, BooleanSupplier parked) {
        if (sample.finished() > 0 || !sample.isHeldBackBy(limit)) {
            // A task that finishes just after a step is the one that the step let in, and the gap was no usual one.
            boolean endedByStep = gapAtLastStep > 0 && gap - gapAtLastStep < SHORTEST_STALL / 4;
            usualGap = Math.max(endedByStep ? 0.0 : gap, usualGap) * Math.pow(0.9, (double) sample.finished());
            gap = 0;
            gapAtLastStep = 0;
            return false;
        }
        gap += sample.nanos();
        double stall = Math.max(SHORTEST_STALL, Math.max(4 * usualGap, 2 * runTime));
        if (gap < stall || gap - gapAtLastStep < stall / 2) {
            return false;
        }
        // More threads seldom help tasks that are not parked, so those get one each time that the gap has doubled.
        if (gap < 2 * gapAtLastStep && !parked.getAsBoolean()) {
            return false;
        }
        gapAtLastStep = gap;
        return true;
    }
}

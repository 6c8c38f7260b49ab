package dev.sluice.internal.adaptive;

import org.jspecify.annotations.Nullable;

/** Watches the last few samples for a jump in run time, which they show sooner than a whole trial or hold does. */
final class ChangeDetector {

    enum Change {
        NONE,
        /** The run time has jumped, either way. */
        JUMP,
        /** Tasks have become so slow that the limit had better be cut first, and measured afterwards. */
        COLLAPSE
    }

    /** A change in run time by this factor means that the work has changed. */
    static final double JUMP = 2;

    private static final double COLLAPSE = 8;
    private static final long MIN_NANOS = 100_000_000;

    private Window recent;

    ChangeDetector(int limit) {
        recent = new Window(limit);
    }

    void reset(int limit) {
        recent = new Window(limit);
    }

    /** {@code runTime} is the usual one, or 0 if that is not known. */
    Change update(Sample sample, @Nullable Window base, double runTime) {
        Window latest = recent;
        latest.add(sample);
        double enough = Math.max(MIN_NANOS, 2 * runTime);
        // In a collapse, very few tasks finish. If none does, that is for the StallDetector.
        if (latest.nanos() < (latest.covers(0) ? enough : 3 * enough) || latest.isEmpty()) {
            return Change.NONE;
        }
        reset(latest.limit());
        boolean limitIsToBlame = latest.meanRunning() <= latest.limit() && !latest.hasSpareRoom();
        if (runTime > 0 && latest.runTime() > COLLAPSE * runTime && limitIsToBlame) {
            return Change.COLLAPSE;
        }
        return base != null && latest.covers(0) && isJump(base, latest) ? Change.JUMP : Change.NONE;
    }

    /** Whether the run times differ by more than chance can explain, or the limits, even if a dependency thrashes. */
    static boolean isJump(Window before, Window after) {
        double jump = Math.log(after.runTime() / before.runTime());
        double byLimit = 1.5 * Math.log((double) after.limit() / before.limit());
        double allowed = Math.log(JUMP) + 3 * Math.hypot(after.error(), before.error());
        return jump > Math.max(0, byLimit) + allowed || jump < Math.min(0, byLimit) - allowed;
    }
}

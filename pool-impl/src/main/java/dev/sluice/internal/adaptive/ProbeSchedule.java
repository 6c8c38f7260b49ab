package dev.sluice.internal.adaptive;

/**
 * When to probe, and which way. It goes by the time of day, so that all executors probe together, in any process.
 *
 * <p>That matters when several share a dependency. One that raised its limit alone would gain at the cost of the others,
 * and all would climb to their maximum. Together, each sees what the step does for the dependency as a whole.
 */
final class ProbeSchedule {

    private static final long SLOT_NANOS = 700_000_000;

    private ProbeSchedule() {}

    /** Whether a slot began during this sample. Slow tasks use every second slot, or every fourth, and so on. */
    static boolean isDue(Sample sample, double nanosNeeded) {
        long period = SLOT_NANOS;
        while (period < nanosNeeded && period < Long.MAX_VALUE / 2) {
            period *= 2;
        }
        return Math.floorMod(sample.timeOfDay(), period) < sample.nanos();
    }

    /** The Thue-Morse sequence, which goes up as often as down whichever slots are used, and never thrice the same way. */
    static boolean isUpwards(Sample sample) {
        return Long.bitCount(Math.floorDiv(sample.timeOfDay(), SLOT_NANOS)) % 2 == 0;
    }
}

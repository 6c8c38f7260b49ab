package dev.sluice.internal.wait;

import java.util.function.LongSupplier;

/**
 * One end of a queue, as seen by a thread that is deciding whether to join in. Both figures are cheap estimates, and
 * only speed depends on them.
 *
 * @param passed how many elements have passed this end
 * @param pending how many more could pass now
 */
public record ProgressProbe(LongSupplier passed, LongSupplier pending) {

    /** For a condition that has no queue behind it. */
    public static final ProgressProbe STILL = new ProgressProbe(() -> 0, () -> 0);
}

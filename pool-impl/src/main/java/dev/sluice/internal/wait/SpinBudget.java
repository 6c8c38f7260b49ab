package dev.sluice.internal.wait;

import com.google.common.primitives.Longs;

/**
 * The nanoseconds that spinning has saved, less those that it has wasted. When they run out, spinning stops, and each
 * wait repays a little of the debt. So where spinning is useless, retrying it adds about 1% to the cost of parking.
 *
 * <p>Threads race on the balance. A lost update only changes when the next try comes.
 */
final class SpinBudget {

    /** What a new try starts with: enough for two failed spins, since the first usually finds the other side parked. */
    private static final int INITIAL = 2 * AdaptiveSpinner.LONGEST_SPIN;

    private static final int MOST_SAVED = 4 * INITIAL;

    /** So that many threads that fail at once cannot stop spinning for good. */
    private static final int DEEPEST_DEBT = 1_000_000;

    private static final int REPAID_PER_WAIT = 50;

    /** Zero or less is a debt. */
    private int balance = INITIAL;

    /** Called once for each wait. */
    boolean allowsSpin() {
        int before = balance;
        if (before <= 0) {
            int after = before + REPAID_PER_WAIT;
            balance = after > 0 ? INITIAL : after;
        }
        return before > 0;
    }

    void add(long saved) {
        int before = balance;
        long sum = before + saved;
        // When the balance runs out, the next try's INITIAL is added to the debt, and so is paid for in advance.
        long charged = before > 0 && sum <= 0 ? sum - INITIAL : sum;
        int after = (int) Longs.constrainToRange(charged, -DEEPEST_DEBT, MOST_SAVED);
        if (after != before) { // A full budget is only read, so its cache line stays shared.
            balance = after;
        }
    }
}

package dev.sluice.internal.wait;

import com.google.common.primitives.Longs;

/**
 * What one way of staying awake has saved, in nanoseconds. Once that is spent, each wait adds a little, until there is
 * enough to try again. So where it is useless, it adds under one percent to the cost of sleeping.
 *
 * <p>It is shared without synchronization. A lost update only shifts when the next try happens.
 */
final class SpinBudget {

    /** What a new try starts with. It outlasts a first loss, since two threads need an exchange to fall into step. */
    private static final int STAKE = 60_000;

    private static final int MOST_SAVED = 4 * STAKE;

    private static final int DEEPEST_DEBT = 1_000_000;

    /** Zero or less is a debt, which the allowance must make up before the next stake. */
    private int balance = STAKE;

    /** Asked once per wait, which pays off {@code allowance} of any debt. */
    boolean allowsTry(int allowance) {
        int before = balance;
        if (before <= 0) {
            int after = before + allowance;
            balance = after > 0 ? STAKE : after;
        }
        return before > 0;
    }

    boolean isInCredit() {
        return balance > 0;
    }

    boolean isAmple() {
        return balance > STAKE;
    }

    boolean isProven() {
        return balance > 2 * STAKE;
    }

    void settle(long earned) {
        int before = balance;
        long sum = before + earned;
        int after = (int) Longs.constrainToRange(before > 0 && sum <= 0 ? sum - STAKE : sum, -DEEPEST_DEBT, MOST_SAVED);
        if (after != before) { // A full budget is only read, so its cache line stays shared.
            balance = after;
        }
    }
}

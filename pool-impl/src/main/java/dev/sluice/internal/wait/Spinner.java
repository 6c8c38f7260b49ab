package dev.sluice.internal.wait;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Spins in place of sleeping, for as long as that pays.
 *
 * <p>It keeps an account in nanoseconds. A spin is charged the time that it took and, if it ended the wait, is paid
 * what a sleep and a wake-up would have cost. With the account empty nobody spins; each wait then adds a little, until
 * there is enough to try again. So where spinning is useless, it adds about one percent to the cost of sleeping.
 *
 * <p>The account is shared without synchronization. A lost update only shifts when the next spin happens.
 */
public final class Spinner {

    private static final int WAKE_UP_COST = 5_000;

    /** Outlasts a wake-up, so that two threads that are waking each other can fall back into step. */
    private static final int LONGEST_SPIN = 30_000;

    private static final int MOST_SAVED = 8 * LONGEST_SPIN;
    private static final int ALLOWANCE_PER_WAIT = WAKE_UP_COST / 100;

    private final Platform platform;
    private boolean enabled = true;
    private int balance = LONGEST_SPIN;

    public Spinner(Platform platform) {
        this.platform = platform;
    }

    public void disable() {
        enabled = false;
    }

    /** Repeats {@code attempt} until it gives a result, or returns null when it is time to sleep. */
    public <T> @Nullable T spin(Supplier<@Nullable T> attempt) {
        int before = balance;
        if (before < LONGEST_SPIN) {
            balance = before + ALLOWANCE_PER_WAIT;
            return null;
        }
        if (!enabled || !platform.canSpin()) {
            return null;
        }
        long start = platform.nanoTime();
        long spent = 0;
        T result = attempt.get();
        while (result == null && spent < LONGEST_SPIN) {
            Thread.onSpinWait();
            spent = platform.nanoTime() - start;
            result = attempt.get();
        }
        int after = Math.min(
                MOST_SAVED, before - (int) Math.min(spent, LONGEST_SPIN) + (result == null ? 0 : WAKE_UP_COST));
        if (after != before) { // A full account is only read, so its cache line stays shared.
            balance = after;
        }
        return result;
    }
}

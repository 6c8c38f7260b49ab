package dev.sluice.internal.wait;

import dev.sluice.internal.util.Platform;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Spins in place of parking, for as long as that uses less processor time than parking would.
 *
 * <p>A pool has one spinner, which its queue, its futures and its child executors share. So {@link #setEnabled} stops
 * every spin and {@linkplain ContentionBackoff back-off} in the pool. They also share one {@link SpinBudget}, so a
 * worker and a caller of {@code get} start spinning at the same time, which is the only way that both can gain.
 *
 * <p>All times are in nanoseconds.
 */
public final class AdaptiveSpinner {

    /**
     * What a spin that ends the wait is taken to save. It is below the true cost of a park and a wake-up, because a
     * thread that parks often finds several elements when it wakes.
     */
    static final int PARK_COST = 2_000;

    /** Longer than a wake-up, so that two threads that are waking each other can both get back to spinning. */
    static final int LONGEST_SPIN = 30_000;

    /** This many elements between two waits make a stream. Fewer are requests and replies. */
    static final int STREAM = 8;

    /**
     * In a stream, the first attempt is put off by this much for each element of the run. A consumer that follows its
     * producer closely takes away each cache line while it is still being filled, which slows them both.
     */
    static final int HEAD_START_PER_ELEMENT = 30;

    /** About as long as a wake-up takes, so a head start is never much worse than parking. */
    static final int LONGEST_HEAD_START = 6_000;

    private final Platform platform;
    private final SpinBudget budget = new SpinBudget();
    private volatile boolean enabled = true;

    public AdaptiveSpinner(Platform platform) {
        this.platform = platform;
    }

    public Platform platform() {
        return platform;
    }

    public void setEnabled(boolean on) {
        enabled = on;
    }

    /** Whether the calling thread may spend time in order to let another get ahead. */
    boolean mayBackOff() {
        return enabled && platform.canSpin();
    }

    /** Whether to {@link #spin}. Ask once for each wait, since the budget recovers by counting these calls. */
    public boolean isWorthwhile() {
        return enabled && budget.allowsSpin() && (platform.hasOneProcessor() || platform.canSpin());
    }

    /**
     * Repeats {@code attempt} until it gives a result, or returns null when it is time to park.
     *
     * @param run about how many elements pass between two waits
     * @param produced how many elements the other side has made available so far
     */
    public <T> @Nullable T spin(Supplier<@Nullable T> attempt, long run, LongSupplier produced) {
        return platform.hasOneProcessor() ? yieldUntil(attempt, produced) : spinUntil(attempt, run);
    }

    private <T> @Nullable T spinUntil(Supplier<@Nullable T> attempt, long run) {
        if (run >= STREAM) {
            platform.spinFor(Math.min(run * HEAD_START_PER_ELEMENT, LONGEST_HEAD_START));
        }
        long start = platform.nanoTime();
        long spent = 0;
        T result = attempt.get();
        while (result == null && spent < LONGEST_SPIN) {
            Thread.onSpinWait();
            spent = platform.nanoTime() - start;
            result = attempt.get();
        }
        // Any time beyond the limit was spent preempted, and cost nothing.
        record(result != null, Math.min(spent, LONGEST_SPIN));
        return result;
    }

    /**
     * On one processor, a yield lets the other side run until it has to wait, where a wake-up would preempt it after
     * one element. Yields that bring nothing are charged like a spin, which is what they are in a container whose quota
     * is one processor of many. A long absence is charged too, less what the new elements account for, since the rest
     * of that time went to an unrelated thread.
     */
    private <T> @Nullable T yieldUntil(Supplier<@Nullable T> attempt, LongSupplier produced) {
        long before = produced.getAsLong();
        long start = platform.nanoTime();
        long spent = 0;
        long inVain = 0;
        T result = null;
        while (result == null && spent < LONGEST_SPIN) {
            inVain = spent;
            platform.yieldNow();
            spent = platform.nanoTime() - start;
            result = attempt.get();
        }
        long useful = (produced.getAsLong() - before) * ContentionBackoff.FAST;
        record(result != null, inVain + Math.max(0, spent - LONGEST_SPIN) - useful);
        return result;
    }

    private void record(boolean savedPark, long spent) {
        try {
            budget.add((savedPark ? PARK_COST : 0) - spent);
        } catch (Error noMemory) {
            // The caller may hold a result, which must not be lost over a figure that affects only speed.
        }
    }
}

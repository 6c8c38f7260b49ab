package dev.sluice.internal.wait;

import dev.sluice.internal.util.Platform;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stays awake in place of sleeping, for as long as that pays: by spinning, or else by yielding, which suits a thread
 * that shares its processor with the other side.
 *
 * <p>Each has a {@link SpinBudget}. A try is charged the time that the other side did not put to use. One that ends the
 * wait is paid what a sleep and a wake-up would have cost.
 */
public final class AdaptiveSpinner {

    /** A run of this many elements is a stream, and not a dialogue. */
    private static final int STREAM = 8;

    /**
     * In a stream, the first look is put off by this much per element of the last run. A consumer that follows hard on
     * its producer takes each cache line away while it is still being filled, which slows them both.
     */
    private static final int HEAD_START_PER_ELEMENT = 30;

    private static final int LONGEST_HEAD_START = 20_000;

    /** A stream that stops for longer than this has ended, or its other side has no processor. */
    private static final int LONGEST_SPIN_IN_STREAM = 6_000;

    private static final int WAKE_UP_COST = 10_000;

    /** Outlasts a wake-up, so that two threads that are waking each other can fall back into step. */
    private static final int LONGEST_SPIN = 30_000;

    private static final int MOST_YIELDS = 8;

    /** What each budget regains per wait while it is in debt. */
    private static final int ALLOWANCE = 30;

    /** On one processor only yielding draws an allowance, and streams run a third slower until it is back in credit. */
    private static final int SOLE_ALLOWANCE = 50;

    /** After a run this long it is better to sleep than to yield: a wake-up is the scheduler's cue to part two threads. */
    private static final int WORTH_A_PROCESSOR = 256;

    /** The most that the other side is taken to need for an element, when judging where a time slice went. */
    private static final int TIME_PER_ELEMENT = 250;

    private final Platform platform;
    private boolean enabled = true;
    private final SpinBudget spinning = new SpinBudget();
    private final SpinBudget yielding = new SpinBudget();

    public AdaptiveSpinner(Platform platform) {
        this.platform = platform;
    }

    /** Stays on the processor for roughly this long, reading no clock and no shared memory. */
    static void pause(long nanos) {
        long noise = nanos | 1;
        for (long spent = 0; spent < nanos; spent += 2) { // Some five dependent cycles a round.
            noise ^= noise << 13;
            noise ^= noise >>> 7;
            noise *= 3;
        }
        if (noise == 0) { // It never is, but the compiler cannot know, and so keeps the loop.
            Thread.onSpinWait();
        }
    }

    /** Lets the producer of a stream get ahead, and returns false if {@code run} elements in a row do not make one. */
    public static boolean giveHeadStart(Platform platform, long run) {
        boolean stream = run >= STREAM && platform.canSpin();
        if (stream) {
            pause(headStart(run));
        }
        return stream;
    }

    private static long headStart(long run) {
        return Math.min(run * HEAD_START_PER_ELEMENT, LONGEST_HEAD_START);
    }

    public void disable() {
        enabled = false;
    }

    /** Asked once per wait: whether to {@link #spin}. */
    public boolean isWorthwhile() {
        if (!enabled) {
            return false;
        }
        return platform.hasOneProcessor()
                ? yielding.allowsTry(SOLE_ALLOWANCE)
                : (spinning.allowsTry(ALLOWANCE) || yielding.allowsTry(ALLOWANCE)) && platform.canSpin();
    }

    /**
     * Repeats {@code attempt} until it gives a result, or returns null when it is time to sleep.
     *
     * @param run how many elements are passing between waits
     * @param ready how many the other side has made ready so far
     */
    public <T> @Nullable T spin(Supplier<@Nullable T> attempt, long run, LongSupplier ready) {
        if (platform.hasOneProcessor()) {
            return giveWay(attempt, ready);
        }
        if (spinning.isInCredit()) {
            return spinOnProcessor(attempt, run);
        }
        return run < WORTH_A_PROCESSOR ? giveWay(attempt, ready) : null;
    }

    /**
     * Lets the other side run until it has to wait, where a wake-up would have preempted it after one element. If the
     * time goes to some other thread instead, there is little to show for it, and the budget stops this.
     */
    private <T> @Nullable T giveWay(Supplier<@Nullable T> attempt, LongSupplier ready) {
        long before = ready.getAsLong();
        long start = platform.nanoTime();
        T result = null;
        // The scheduler may pick this thread again at first, if it is owed more time than the others.
        for (int tries = 0;
                result == null && tries < MOST_YIELDS && platform.nanoTime() - start < WAKE_UP_COST;
                tries++) {
            platform.yieldNow();
            result = attempt.get();
        }
        long away = platform.nanoTime() - start;
        long useful = Math.min(away, (ready.getAsLong() - before) * TIME_PER_ELEMENT);
        long earned = (result == null ? 0 : WAKE_UP_COST) + useful - away;
        // With no other processor to have been woken on, one long absence, such as a collection, is forgiven.
        boolean forgiven = platform.hasOneProcessor() && yielding.isProven();
        settle(yielding, forgiven ? Math.max(-LONGEST_SPIN, earned) : earned);
        return result;
    }

    private <T> @Nullable T spinOnProcessor(Supplier<@Nullable T> attempt, long run) {
        boolean stream = run >= STREAM;
        long headStart = stream ? headStart(run) : 0;
        pause(headStart);
        // With little saved, the other side is likely asleep, and only a long spin can get the two back into step.
        long limit = stream && spinning.isAmple() ? LONGEST_SPIN_IN_STREAM : LONGEST_SPIN - headStart;
        long start = platform.nanoTime();
        long spent = 0;
        T result = attempt.get();
        while (result == null && spent < limit) {
            Thread.onSpinWait();
            spent = platform.nanoTime() - start;
            result = attempt.get();
        }
        settle(spinning, result == null ? -(headStart + limit) : WAKE_UP_COST - Math.min(spent, limit));
        return result;
    }

    /** The caller may have a result in hand, which must not be lost over a figure that only affects speed. */
    private static void settle(SpinBudget budget, long earned) {
        try {
            budget.settle(earned);
        } catch (Error noMemory) {
            // The budget stays as it was.
        }
    }
}

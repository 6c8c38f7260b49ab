package dev.sluice.internal.pool;

import dev.sluice.api.Ending;
import dev.sluice.internal.wait.PaddedLongs;
import org.jspecify.annotations.Nullable;

/** One worker's counts. Only that worker writes them, so a store does the work of an atomic add. */
final class Tally {

    /** The endings that a worker can give a task are the first of {@link Ending}. After them comes a whole shift. */
    static final int SHIFT = Ending.EXPIRED.ordinal() + 1;

    static final int OUTCOMES = SHIFT + 1;

    private static final int STARTED = OUTCOMES;
    private static final int IDLE = OUTCOMES + 1;
    private static final int STARTED_IN_SHIFTS = OUTCOMES + 2;

    private final PaddedLongs counts = new PaddedLongs(STARTED_IN_SHIFTS + 1);
    private final int firstTurn;

    /** Where a worker of the {@link Crowd} also counts. Set before its thread starts. */
    private @Nullable Crowd crowd;

    /** A worker that is born with a task has no turn at the queue until that is done. */
    Tally(boolean bornIdle) {
        firstTurn = bornIdle ? 1 : 0;
        counts.setOpaque(IDLE, firstTurn); // Published with the roster.
        counts.setOpaque(STARTED, 1 - firstTurn);
    }

    void shareWith(Crowd joined) {
        crowd = joined;
    }

    /** Opaque: whoever needs to see this reads it after a later volatile write, of an ending or of idleness. */
    void taskStarted() {
        counts.setOpaque(STARTED, counts.getOpaque(STARTED) + 1);
    }

    /** Opaque: only the watchdog reads this, and a late reading costs it one look. */
    void startedInShift() {
        counts.setOpaque(STARTED_IN_SHIFTS, counts.getOpaque(STARTED_IN_SHIFTS) + 1);
    }

    /** A number that changes with each task that this worker starts. */
    long serial() {
        return started() + counts.getOpaque(STARTED_IN_SHIFTS);
    }

    /** Volatile: whoever sees the count sees what the task did, and {@link Saturation} is not read ahead of it. */
    void taskEnded(int outcome) {
        counts.setVolatile(outcome, counts.getOpaque(outcome) + 1);
        if (crowd != null) {
            crowd.count(outcome);
        }
    }

    /** A volatile write, so that the signals after it cannot be read ahead of it or of the counts before it. */
    void becomeIdle() {
        counts.setVolatile(IDLE, 1);
    }

    void becomeBusy() {
        counts.setVolatile(IDLE, 0);
    }

    /** Whether the worker is done with its last task, hooks and listeners included, and has not begun another. */
    boolean isIdle() {
        return counts.getVolatile(IDLE) != 0;
    }

    long started() {
        return counts.getVolatile(STARTED);
    }

    long ended(int outcome) {
        return counts.getVolatile(outcome);
    }

    long ended() {
        long sum = 0;
        for (int outcome = 0; outcome < OUTCOMES; outcome++) {
            sum += ended(outcome);
        }
        return sum;
    }

    boolean isActive() {
        return started() > ended();
    }

    /** See {@link dev.sluice.internal.queue.Demand}. */
    long turns() {
        return firstTurn + ended();
    }
}

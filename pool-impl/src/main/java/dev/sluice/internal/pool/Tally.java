package dev.sluice.internal.pool;

import dev.sluice.api.Ending;
import dev.sluice.internal.wait.PaddedLongs;

/**
 * One worker's counts. Only that worker writes them, so a release store does the work of an atomic add: whoever sees a
 * count, or a future completed after it, sees all that the worker did before.
 */
final class Tally {

    /** The endings that a worker can give a task, which are the first of {@link Ending}. */
    static final int ENDINGS = Ending.CANCELLED.ordinal() + 1;

    private static final int STARTED = ENDINGS;
    private static final int IDLE = ENDINGS + 1;

    private final PaddedLongs counts = new PaddedLongs(ENDINGS + 2);
    private final int firstTurn;

    /** A worker that is born with a task has no turn at the queue until that is done. */
    Tally(boolean bornIdle) {
        firstTurn = bornIdle ? 1 : 0;
        counts.setRelease(IDLE, firstTurn);
        counts.setRelease(STARTED, 1 - firstTurn);
    }

    void taskStarted() {
        increment(STARTED);
    }

    void taskEnded(Ending ending) {
        increment(ending.ordinal());
    }

    /** A volatile write, so that the signals after it cannot be read ahead of it or of the counts before it. */
    void becomeIdle() {
        counts.setVolatile(IDLE, 1);
    }

    void becomeBusy() {
        counts.setRelease(IDLE, 0);
    }

    /** Whether the worker is done with its last task, hooks and listeners included, and has not begun another. */
    boolean isIdle() {
        return counts.getVolatile(IDLE) != 0;
    }

    long started() {
        return counts.getVolatile(STARTED);
    }

    long ended(int ending) {
        return counts.getVolatile(ending);
    }

    long ended() {
        long sum = 0;
        for (int ending = 0; ending < ENDINGS; ending++) {
            sum += ended(ending);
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

    private void increment(int index) {
        counts.setRelease(index, counts.getOpaque(index) + 1);
    }
}

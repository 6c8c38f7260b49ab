package dev.sluice.internal.stats;

import dev.sluice.api.Ending;
import dev.sluice.internal.util.PaddedLongs;
import org.jspecify.annotations.Nullable;

/**
 * One worker's counts. Only that worker writes them, so a store does the work of an atomic add.
 *
 * <p>Whatever the worker takes from the pool's queue it finishes in exactly one way, or <em>kind</em>: a task with its
 * {@link Ending}, and a token as {@link #DRAINED}. Each finish is a credit, which makes the worker <em>free</em>
 * for the next element. It is <em>idle</em> only later, once the callbacks are over and it has found the queue empty.
 */
public final class WorkerCounters {

    public static final int DRAINED = Ending.values().length;
    public static final int KINDS = DRAINED + 1;

    private static final int STARTED = KINDS;
    private static final int STARTED_IN_DRAINS = KINDS + 1;
    private static final int FINISHED = KINDS + 2;
    private static final int IDLE = KINDS + 3;

    private final PaddedLongs counts = new PaddedLongs(IDLE + 1);
    private final int firstCredit;

    /** Where this worker adds its finishes as well, if it is one of many. Set before its thread starts. */
    private @Nullable PaddedLongs shared;

    /** A worker that starts with a task has no credit until that is finished. */
    public WorkerCounters(boolean startsIdle) {
        firstCredit = startsIdle ? 1 : 0;
        counts.setOpaque(IDLE, firstCredit); // Opaque: adding the worker to its set publishes both.
        counts.setOpaque(STARTED, 1 - firstCredit);
    }

    public void alsoAddTo(PaddedLongs totals) {
        shared = totals;
    }

    /** Opaque: a reader that needs this count has first read a later volatile write, of a finish or of idleness. */
    public void countStart() {
        counts.setOpaque(STARTED, counts.getOpaque(STARTED) + 1);
    }

    /** Opaque: only the watchdog reads this, and a stale value delays its report by one check. */
    public void countStartInDrain() {
        counts.setOpaque(STARTED_IN_DRAINS, counts.getOpaque(STARTED_IN_DRAINS) + 1);
    }

    /** Volatile: a reader of the count sees what the task did, and the worker's next read cannot move ahead of it. */
    public void countFinish(int kind) {
        counts.setRelease(kind, counts.getOpaque(kind) + 1); // Release: the next write is the fence for both.
        counts.setVolatile(FINISHED, counts.getOpaque(FINISHED) + 1);
        if (shared != null) {
            shared.getAndAdd(kind, 1);
        }
    }

    /** Volatile: the worker next checks for threads to signal, which in turn have checked this flag. */
    public void setIdle(boolean idle) {
        counts.setVolatile(IDLE, idle ? 1 : 0);
    }

    /** Whether the worker is done with its last task, hooks and listeners included, and has not begun another. */
    public boolean isIdle() {
        return counts.getVolatile(IDLE) != 0;
    }

    /** Whether the body of a task, or a drain, is under way. */
    public boolean isActive() {
        return started() > finished();
    }

    public long started() {
        return counts.getVolatile(STARTED);
    }

    /** A number that changes with each task that this worker starts. */
    public long serial() {
        return started() + counts.getOpaque(STARTED_IN_DRAINS);
    }

    public long finished(int kind) {
        return counts.getVolatile(kind);
    }

    /** How often this worker has become free for an element of the queue. */
    public long credits() {
        return firstCredit + finished();
    }

    private long finished() {
        return counts.getVolatile(FINISHED);
    }
}

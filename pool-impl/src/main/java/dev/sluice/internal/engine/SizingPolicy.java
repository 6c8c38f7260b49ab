package dev.sluice.internal.engine;

import dev.sluice.api.Growth;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.workqueue.WorkQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Decides how many workers a pool should have, from its settings and its queue. It changes nothing.
 *
 * <p>Under {@code QUEUE_FIRST}, the pool's own tasks get more than the core threads only by filling the queue. Tokens
 * never fill it, so a token that has no free worker gets a <em>token worker</em>. That takes a token out of order, and
 * retires afterwards if it finds a backlog, which it was not started for.
 */
final class SizingPolicy {

    /** The token workers that have yet to take a token, or to find that there is none. */
    final AtomicInteger tokenWorkers = new AtomicInteger();

    private final PoolControl control;
    private final WorkQueue queue;

    /** Whether each worker runs one task, and so none is kept. */
    final boolean threadPerTask;

    SizingPolicy(PoolControl control, WorkQueue queue, boolean threadPerTask) {
        this.control = control;
        this.queue = queue;
        this.threadPerTask = threadPerTask;
    }

    /** Whether the queued tasks are owed more than this many workers. */
    boolean tasksNeedMoreThan(int workers, long word) {
        if (!allowsMoreThan(workers, word)) {
            return false;
        }
        if (workers == 0) {
            return !queue.isEmpty();
        }
        PoolConfig config = control.config();
        boolean growsFirst = workers < config.coreThreads() || config.growth() == Growth.THREADS_FIRST;
        // In a pause no new worker would take a task, so the backlog would never shrink.
        return !PoolControl.isPaused(word) && (growsFirst ? queue.backlog() > 0 : queue.isOverCapacity());
    }

    boolean tokensNeedMoreThan(int workers, long word) {
        return queue.tokens() > tokenWorkers.get() && hasBacklogFor(workers, word);
    }

    boolean hasBacklogFor(int workers, long word) {
        return allowsMoreThan(workers, word) && !PoolControl.isPaused(word) && queue.backlog() > 0;
    }

    boolean allowsMoreThan(int workers, long word) {
        return !PoolControl.isStopping(word) && !PoolControl.hasEnded(word) && workers < control.limit();
    }

    /** Whether an idle worker should try to retire. It has {@code expired} if its keep-alive is over. */
    boolean isSurplus(long word, boolean expired) {
        int workers = PoolControl.workers(word);
        return PoolControl.isStopping(word)
                || workers > control.limit()
                || (expired && mayExpire(workers))
                || (PoolControl.state(word) == PoolState.SHUTDOWN && queue.isEmpty());
    }

    boolean mayExpire(int workers) {
        PoolConfig config = control.config();
        return threadPerTask || config.coreThreadsTimeOut() || workers > config.coreThreads();
    }

    /** Whether the pool will neither grow nor shrink, for as long as its settings stand. */
    boolean hasFinalSize() {
        long word = control.get();
        return !control.isBelowLimit(word) && !mayExpire(PoolControl.workers(word));
    }
}

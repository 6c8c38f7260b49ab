package dev.sluice.internal.lane;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.pool.ParentPool;
import dev.sluice.internal.util.PaddedLong;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.Timestamps;
import dev.sluice.internal.worker.WorkerHandle;
import dev.sluice.internal.workqueue.TokenQueue;
import dev.sluice.internal.workqueue.WorkSource;
import org.jspecify.annotations.Nullable;

/**
 * Gets workers for the tasks of any child executor. It puts itself, as a token, in the pool's queue, and the worker that takes the
 * token <em>drains</em> the tasks, until there are none or the worker is wanted for something else.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>While there is a task, and fewer drains than the limit, a token is out. Whoever adds a task does so with a
 *       volatile write and then reads the state. Whoever starts or ends a drain changes the state and then checks for
 *       tasks. At least one sees the other, and adds the next token.
 *   <li>At most one token is out, and it goes to the back of the queue, so busy child executors share the workers,
 *       unless it carries over a {@link #share}. The turn may go to a child that has used less time, in a drain that
 *       <em>joins</em> without a token.
 *       Timers instead keep their place in time: each starts after the tasks that were queued before it was due.
 * </ol>
 */
public final class LaneDispatcher extends WorkSource {

    /** The tasks to be run. */
    public interface Tasks {

        boolean hasTask();

        /** The most drains at once. */
        int limit();

        /** Takes a task and has {@code worker} run it. Returns false if there was none. */
        boolean runNext(WorkerHandle worker);
    }

    /** Tasks that have times. */
    public interface TimedTasks extends Tasks {

        /**
         * Whether the next task was due before {@code nanoTime}. In a tie, one that was scheduled with no delay goes first only
         * if a worker {@code hasToken} already: otherwise it keeps its token's place in the queue.
         */
        boolean hasTaskDueBy(long nanoTime, boolean hasToken);
    }

    private static final long TOKEN = 1;
    private static final long DRAIN = 2;

    /** The token bit, and above it the number of drains. */
    private final PaddedLong state = new PaddedLong();

    private final TokenQueue tokens;
    private final Platform platform;
    private final PoolControl control;
    private final Tasks tasks;
    private final @Nullable TimedTasks timed;

    /**
     * How many tasks this may run before it yields. For fairness, that is as many of the pool's own as its token has waited
     * behind. Where each worker runs one task, the rest carries over to the next token, which skips the queue. Only the
     * thread that has the token writes this.
     */
    private long share;

    /** While there is a share: when the token began to wait for others, and not for a drain of this child. */
    private volatile long waitingSince;

    public LaneDispatcher(ParentPool pool, Tasks tasks) {
        this.tasks = tasks;
        tokens = pool.tokenQueue();
        platform = pool.context().platform();
        control = pool.context().poolControl();
        timed = tasks instanceof TimedTasks timers ? timers : null;
        if (timed != null) {
            tokens.setTimers(this);
        }
    }

    /** Says that there is a task. It never throws. */
    public void signal() {
        for (long seen = state.getVolatile(); needsToken(seen); seen = state.getVolatile()) {
            if (state.compareAndSet(seen, seen | TOKEN)) {
                boolean carriedOver = share > 0;
                if (!carriedOver) {
                    share = tokens.poolTasks();
                    restartWait();
                }
                tokens.add(this, carriedOver);
                withdrawIfUseless(); // The task may have been run already, by a worker that has retired since.
                return;
            }
        }
    }

    /** After a drain this reads the share without the token. A stale one can only make the next turn longer or shorter. */
    private void restartWait() {
        if (share > 1 && timed == null) {
            waitingSince = platform.nanoTime();
        }
    }

    public void signalIfTasks() {
        if (needsToken(state.getVolatile()) && tasks.hasTask()) {
            signal();
        }
    }

    /** Called in a drain, for a task that goes on without its worker. It counts as a drain until {@link #releaseDetached}. */
    void holdDetached() {
        state.getAndAdd(DRAIN);
    }

    void releaseDetached() {
        state.getAndAdd(-DRAIN);
        signalIfTasks();
    }

    private boolean needsToken(long seen) {
        return (seen & TOKEN) == 0 && seen / DRAIN < tasks.limit();
    }

    private boolean isTokenOut() {
        return (state.getVolatile() & TOKEN) != 0;
    }

    /**
     * Takes the token back if there is no task for it, and no worker will take it. Otherwise the pool's queue would never
     * be empty, which {@code awaitIdle} and termination wait for.
     */
    public void withdrawIfUseless() {
        while (isTokenOut() && tokens.isUnattended() && !tasks.hasTask() && tokens.remove(this)) {
            // A task may have come meanwhile. It may also be gone again, its taker having found no token: so loop.
            signalIfTasks();
        }
    }

    @Override
    protected void onTokenRemoved() {
        share = 0;
        tokens.order().unlist(this);
        state.getAndAdd(-TOKEN);
    }

    @Override
    public void requeueToken() {
        tokens.add(this, false);
        withdrawIfUseless(); // Whoever removed the last task meanwhile found no token to take back.
    }

    @Override
    protected boolean isOverdue() {
        return isTokenOut() && tokens.startsWithTask() && isDueBeforeQueue(false);
    }

    private boolean isDueBeforeQueue(boolean hasToken) {
        long enqueueTime = tokens.firstEnqueueTime();
        return enqueueTime != Timestamps.UNKNOWN && requireNonNull(timed).hasTaskDueBy(enqueueTime, hasToken);
    }

    @Override
    public void drain(WorkerHandle worker) {
        long ownShare = share;
        // No more carries over than there are tasks of the pool's own still waiting, so an unused share lapses.
        share = timed == null && worker.runsOneTask() ? Math.min(ownShare - 1, tokens.poolTasks()) : 0;
        state.getAndAdd(DRAIN - TOKEN);
        runDrain(worker, ownShare);
    }

    @Override
    protected boolean tryJoin() {
        long seen;
        do {
            seen = state.getVolatile();
            if (seen / DRAIN >= tasks.limit() || !tasks.hasTask()) {
                return false;
            }
        } while (!state.compareAndSet(seen, seen + DRAIN));
        return true;
    }

    @Override
    public void drainJoined(WorkerHandle worker) {
        runDrain(worker, 0);
    }

    private void runDrain(WorkerHandle worker, long ownShare) {
        try {
            if (timed == null) {
                runTimeSlice(worker, ownShare);
            } else {
                runWhileDue(worker);
            }
        } finally {
            worker.exitScope();
            state.getAndAdd(-DRAIN);
            signalIfTasks();
            restartWait();
            if (!isTokenOut()) { // Otherwise the token's drain, or its removal, does this.
                tokens.order().unlist(this);
            }
        }
    }

    /**
     * Yields when asked to, once it has run {@code ownShare} tasks or has had as much thread time as passed while it waited.
     * By count alone, a few tiny tasks of the pool's would earn as many slow ones, during which more tiny ones would arrive.
     */
    private void runTimeSlice(WorkerHandle worker, long ownShare) {
        long start = ownShare > 1 ? platform.nanoTime() : 0;
        long earned = LongMath.saturatedMultiply(start - waitingSince, control.workers());
        long ran = 0;
        while (true) {
            boolean othersWait = worker.shouldYield();
            if (othersWait && ran > 0 && (ran >= ownShare || platform.nanoTime() - start > earned)) {
                return;
            }
            long more = othersWait ? runWhileOthersWait(worker) : runNext(worker) ? 1 : 0;
            if (more == 0) {
                return;
            }
            ran += more;
        }
    }

    /** Runs for one time slice, and returns how many tasks that was. */
    private long runWhileOthersWait(WorkerHandle worker) {
        TimeSlice slice = new TimeSlice(platform);
        boolean charged = tokens.hasTokens() || tokens.order().hasRival(this);
        long estimate = charged ? tokens.order().startTurn(this, slice.lapStart()) : 0;
        long ran = 0;
        try {
            boolean over = false;
            while (!over && runNext(worker)) {
                ran++;
                over = slice.isOver();
            }
            if (charged && !over && ran > 1) { // The clock may not have been read after the last tasks.
                slice.isOverNow();
            }
        } finally {
            if (charged) {
                long nanos = slice.takeLap();
                tokens.order().endTurn(this, estimate, nanos, slice.lapStart());
            }
        }
        return ran;
    }

    /**
     * With another child's token next, timers take turns and run one task. That token's enqueue time is renewed at each
     * drain, so to go by it would let a periodic task that cannot keep up delay the child longer each time, without bound.
     */
    private void runWhileDue(WorkerHandle worker) {
        for (boolean first = true; ; first = false) {
            boolean mayRun =
                    !worker.shouldYield() || (tokens.startsWithTokenOtherThan(this) ? first : isDueBeforeQueue(true));
            if (!mayRun || !runNext(worker)) {
                return;
            }
        }
    }

    /** The limit is checked each time, since it may have been lowered. */
    private boolean runNext(WorkerHandle worker) {
        return worker.mayContinue() && state.getVolatile() / DRAIN <= tasks.limit() && tasks.runNext(worker);
    }
}

package dev.sluice.internal.pool;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import dev.sluice.internal.queue.Arrival;
import dev.sluice.internal.task.Agents;
import dev.sluice.internal.task.DecoratedRunnable;
import dev.sluice.internal.task.Endings;
import dev.sluice.internal.task.OwnFuture;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.task.Wrapper;
import dev.sluice.internal.wait.Headroom;
import dev.sluice.internal.wait.Log;
import dev.sluice.internal.wait.Log.Message;
import dev.sluice.internal.wait.Platform;
import java.lang.reflect.UndeclaredThrowableException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One refused task on its way through the reject handler. Whatever the handler does, the task gets one ending. */
final class Refusal implements Rejection {

    private static final String NOT_DROPPABLE = " Its future was not made by this pool, so dropping it could leave a"
            + " caller waiting for ever. Use the pool's own submit or supplyAsync for tasks that may be dropped.";

    /** A queue that is full and then empty has been drained. One that always is, is refusing for its own reasons. */
    private static final int MOST_EMPTY_LOOKS = 100;

    private static final Message THREW_LATE = new Message("the reject handler threw after it had settled its task");

    private final Thread submitter = Thread.currentThread();
    private final Venue venue;
    private final Desk desk;
    private final Runnable task;
    private final PoolConfig config;
    private Verdict verdict;

    private String detail = "";
    private @Nullable InterruptedException interrupt;
    private boolean settled;

    /** Whether the submit may still throw though the task is settled: it was dropped, or the JDK's policy says so. */
    private boolean mayThrow;

    Refusal(Venue venue, Runnable task, Verdict verdict) {
        this.venue = venue;
        this.desk = venue.desk();
        this.task = task;
        this.config = desk.config();
        this.verdict = verdict;
    }

    void handle() {
        desk.ledger().countRefusal(reason());
        desk.listeners().taskRejected(task, reason());
        try {
            consult(config.rejectHandler());
        } catch (Throwable thrown) {
            if (!settled) {
                settle(Ending.REJECTED);
                if (reason() == RejectReason.FULL) {
                    manager().observer().threwForFull(desk);
                }
                throw thrown;
            }
            if (mayThrow) {
                throw thrown;
            }
            // The task has run or will. A submit that throws must mean that it never does.
            Log.warn(desk.name(), THREW_LATE, thrown);
        }
    }

    void consult(RejectHandler handler) {
        handler.onReject(this);
        if (!settled) {
            discard();
        }
    }

    @Override
    public String poolName() {
        return desk.name();
    }

    @Override
    public RejectReason reason() {
        return requireNonNull(verdict.reason());
    }

    @Override
    public Object task() {
        return Wrapper.unwrap(task);
    }

    @Override
    public int threads() {
        return verdict.threads();
    }

    @Override
    public int queued() {
        return venue.queued(config, reason() == RejectReason.FULL);
    }

    @Override
    public PoolConfig config() {
        return config;
    }

    @Override
    public RejectedExecutionException toException() {
        return new RejectedExecutionException(toString(), interrupt != null ? interrupt : verdict.cause());
    }

    @Override
    public String toString() {
        // Not a switch, whose hidden table would be a class to initialize: see Preload.
        String why = reason() == RejectReason.FULL
                ? whyFull()
                : reason() == RejectReason.SHUTDOWN ? "it has been shut down" : "it could not start a thread";
        return "Pool \"" + poolName() + "\" rejected a " + task().getClass().getName() + ": " + why + " ("
                + venue.describeLoad(this) + ")." + detail;
    }

    @Override
    public void runInCaller() {
        Throwable failure = runHere();
        if (failure != null) {
            Log.uncaught(desk.name(), failure);
        }
    }

    private String whyFull() {
        if (verdict.cause() != null) {
            return "it is full and could not start a thread";
        }
        return manager().pause().isOn() ? "it is paused and full" : "it is full";
    }

    /** Runs the task as the JDK's {@code CallerRunsPolicy} does, throwing what it throws. */
    void runInCallerAndThrow() {
        Throwable failure = runHere();
        if (failure != null) {
            mayThrow = true;
            Throwables.throwIfUnchecked(failure);
            throw new UndeclaredThrowableException(failure);
        }
    }

    private @Nullable Throwable runHere() {
        checkMayRunElsewhere();
        Arrival arrival = new Arrival();
        arrival.set(desk.stampNow());
        TaskRunner runner = new TaskRunner(desk.manager(), arrival, desk);
        settled = true; // Only now that nothing can keep it from running.
        desk.ledger().countRunInCaller();
        return runner.run(task);
    }

    void checkMayRunElsewhere() {
        checkUnsettled();
        String whyNot = venue.whyOnlyHere();
        if (whyNot != null) {
            detail = " " + whyNot;
            throw toException();
        }
    }

    @Override
    public void discard() {
        discard(false);
    }

    /** With {@code anyTask}, drops a foreign future too, as the JDK's own pool does. */
    void discard(boolean anyTask) {
        checkUnsettled();
        if (!anyTask && !Endings.isDroppable(task)) {
            detail = NOT_DROPPABLE;
            throw toException();
        }
        settled = true;
        mayThrow = true;
        desk.count(Ending.DISCARDED);
        dropFuture(task);
    }

    @Override
    public void forwardTo(Executor executor) {
        checkMayRunElsewhere();
        executor.execute(task);
        settle(Ending.FORWARDED);
    }

    /** Records that a user's JDK handler has returned, and so owns the task. */
    void takenOver() {
        if (!settled) {
            settle(Ending.FORWARDED);
        }
        desk.manager().serveQueue(); // It may have put the task in the queue just as the last worker retired.
    }

    @Override
    public boolean replaceOldest() {
        return replaceOldest(false);
    }

    boolean replaceOldest(boolean anyTask) {
        checkUnsettled();
        int emptyLooks = 0;
        while (!accept(venue.admit(task))) {
            if (reason() != RejectReason.FULL || config.queueCapacity() == 0 || emptyLooks == MOST_EMPTY_LOOKS) {
                return false;
            }
            Runnable oldest = venue.oldest();
            if (oldest == null) {
                emptyLooks++;
            } else if (!anyTask && !Endings.isDroppable(oldest)) {
                detail = " The oldest queued task was not evicted." + NOT_DROPPABLE;
                return false;
            } else if (venue.evict(oldest)) {
                dropFuture(oldest);
            }
        }
        return true;
    }

    @Override
    public boolean awaitRoom(Duration timeout) {
        checkUnsettled();
        long nanos = TimeUnit.NANOSECONDS.convert(timeout);
        desk.ledger().addBlockedSubmitters(1);
        try {
            long untilStale = task instanceof TaskFuture<?> future ? future.nanosUntilStale() : Platform.FOREVER;
            Verdict outcome = venue.awaitRoom(task, Math.min(nanos, untilStale));
            if (outcome == null && untilStale < nanos) {
                return expire((TaskFuture<?>) task);
            }
            if (outcome == null) {
                detail = " No room came within " + timeout + ".";
                return false;
            }
            return accept(outcome);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            interrupt = e;
            detail = " The submitter was interrupted while it waited for room.";
            return false;
        } finally {
            desk.ledger().addBlockedSubmitters(-1);
        }
    }

    /** A queue limit counts from the submit, and so ends a wait for room too. */
    private boolean expire(TaskFuture<?> future) {
        future.expireIfStale();
        settle(future.endingElsewhere());
        return true;
    }

    Runnable runnable() {
        return task;
    }

    Manager manager() {
        return desk.manager();
    }

    /** Takes note of another admission of this task, and returns whether that accepted it. */
    private boolean accept(Verdict outcome) {
        settled = outcome.reason() == null;
        if (!settled) {
            verdict = outcome;
        }
        return settled;
    }

    private static void dropFuture(Runnable queuedTask) {
        Agents.forget(queuedTask);
        OwnFuture<?> future = OwnFuture.of(DecoratedRunnable.original(queuedTask));
        if (future != null) {
            future.drop();
        }
    }

    private void settle(Ending ending) {
        settled = true;
        desk.count(ending);
    }

    private void checkUnsettled() {
        Headroom.check();
        checkState(
                Thread.currentThread() == submitter && !settled,
                "a rejected task is settled once, by its handler, on the submitting thread");
    }
}

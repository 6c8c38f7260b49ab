package dev.sluice.internal.pool;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Runnables;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import dev.sluice.internal.task.DecoratedRunnable;
import dev.sluice.internal.task.OwnFuture;
import dev.sluice.internal.task.Wrapper;
import java.lang.System.Logger.Level;
import java.lang.reflect.UndeclaredThrowableException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One refused task on its way through the reject handler. Whatever the handler does, the task gets one ending. */
final class Refusal implements Rejection {

    private static final String NOT_DROPPABLE = " Its future was not made by this pool, so dropping it could leave a"
            + " caller waiting for ever. Use the pool's own submit or supplyAsync for tasks that may be dropped.";

    /** A queue that is full and then empty has been drained. One that always is, is refusing for its own reasons. */
    private static final int MOST_EMPTY_LOOKS = 100;

    private final Thread submitter = Thread.currentThread();
    private final Manager manager;
    private final Runnable task;
    private final PoolConfig config;
    private Verdict verdict;

    private String detail = "";
    private @Nullable InterruptedException interrupt;
    private boolean settled;

    /** Whether the submit may still throw though the task is settled: it was dropped, or the JDK's policy says so. */
    private boolean mayThrow;

    Refusal(Manager manager, Runnable task, Verdict verdict) {
        this.manager = manager;
        this.task = task;
        this.config = manager.config();
        this.verdict = verdict;
    }

    void handle() {
        manager.ledger().countRefusal(reason());
        manager.listeners().taskRejected(task, reason());
        try {
            consult(config.rejectHandler());
        } catch (Throwable thrown) {
            if (!settled) {
                settle(Ending.REJECTED);
                throw thrown;
            }
            if (mayThrow) {
                throw thrown;
            }
            // The task has run or will. A submit that throws must mean that it never does.
            Log.log(Level.WARNING, manager.name(), "the reject handler threw after it had settled its task", thrown);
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
        return manager.name();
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
        // A full queue held its capacity when the pool decided, whatever the workers have taken since.
        int size = manager.blockingQueue().size();
        boolean wasFull = reason() == RejectReason.FULL && config.queueCapacity() != PoolConfig.UNBOUNDED;
        return wasFull ? Math.max(size - manager.queue().handedOver(size), config.queueCapacity()) : size;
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
        String why = switch (reason()) {
            case FULL -> verdict.cause() == null ? "it is full" : "it is full and could not start a thread";
            case SHUTDOWN -> "it has been shut down";
            case NO_THREAD -> "it could not start a thread";
        };
        int capacity = config.queueCapacity();
        return "Pool \"" + poolName() + "\" rejected a " + task().getClass().getName() + ": " + why + " ("
                + threads() + " of " + config.maxThreads()
                + (reason() == RejectReason.FULL ? " threads busy, " : " threads, ")
                + queued() + (capacity == PoolConfig.UNBOUNDED ? "" : " of " + capacity) + " queued)." + detail;
    }

    @Override
    public void runInCaller() {
        Throwable failure = runHere();
        if (failure != null) {
            Log.uncaught(manager.name(), failure);
        }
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
        checkUnsettled();
        settled = true;
        manager.ledger().countRunInCaller();
        return new TaskRunner(manager, manager.arrivalNow(), manager.ledger()::count, Runnables.doNothing()).run(task);
    }

    @Override
    public void discard() {
        discard(false);
    }

    /** With {@code anyTask}, drops a foreign future too, as the JDK's own pool does. */
    void discard(boolean anyTask) {
        checkUnsettled();
        if (!anyTask && !isDroppable(task)) {
            detail = NOT_DROPPABLE;
            throw toException();
        }
        settled = true;
        mayThrow = true;
        drop(task);
    }

    @Override
    public void forwardTo(Executor executor) {
        checkUnsettled();
        executor.execute(task);
        settle(Ending.FORWARDED);
    }

    /** Records that a user's JDK handler has returned, and so owns the task. */
    void takenOver() {
        if (!settled) {
            settle(Ending.FORWARDED);
        }
        manager.serveQueue(); // It may have put the task in the queue just as the last worker retired.
    }

    @Override
    public boolean replaceOldest() {
        return replaceOldest(false);
    }

    boolean replaceOldest(boolean anyTask) {
        checkUnsettled();
        int emptyLooks = 0;
        while (!accept(manager.admission().admit(task))) {
            if (reason() != RejectReason.FULL || config.queueCapacity() == 0 || emptyLooks == MOST_EMPTY_LOOKS) {
                return false;
            }
            Runnable oldest = manager.blockingQueue().peek();
            if (oldest == null) {
                emptyLooks++;
            } else if (!anyTask && !isDroppable(oldest)) {
                detail = " The oldest queued task was not evicted." + NOT_DROPPABLE;
                return false;
            } else if (manager.queue().remove(oldest)) {
                drop(oldest);
                manager.queueShrank();
            }
        }
        return true;
    }

    @Override
    public boolean awaitRoom(Duration timeout) {
        checkUnsettled();
        long nanos = TimeUnit.NANOSECONDS.convert(timeout);
        manager.ledger().addBlockedSubmitters(1);
        try {
            Verdict outcome = manager.queue().awaitRoom(task, nanos);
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
            manager.ledger().addBlockedSubmitters(-1);
        }
    }

    Runnable runnable() {
        return task;
    }

    Manager manager() {
        return manager;
    }

    /** Takes note of another admission of this task, and returns whether that accepted it. */
    private boolean accept(Verdict outcome) {
        settled = outcome.reason() == null;
        if (!settled) {
            verdict = outcome;
        }
        return settled;
    }

    private static boolean isDroppable(Runnable queuedTask) {
        Runnable original = DecoratedRunnable.original(queuedTask);
        return !(original instanceof Future<?>) || OwnFuture.of(original) != null;
    }

    private void drop(Runnable queuedTask) {
        manager.ledger().count(Ending.DISCARDED);
        OwnFuture<?> future = OwnFuture.of(DecoratedRunnable.original(queuedTask));
        if (future != null) {
            future.drop();
        }
    }

    private void settle(Ending ending) {
        settled = true;
        manager.ledger().count(ending);
    }

    private void checkUnsettled() {
        checkState(
                Thread.currentThread() == submitter && !settled,
                "a rejected task is settled once, by its handler, on the submitting thread");
    }
}

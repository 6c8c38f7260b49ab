package dev.sluice.internal.submit;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Throwables;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.executor.EndingRecorder;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.SubmitTarget;
import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.task.Wrapper;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Log.Message;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.worker.TaskRunner;
import java.lang.reflect.UndeclaredThrowableException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One rejected task, as its reject handler sees it. The handler <em>settles</em> the task once: it runs, forwards or
 * discards it, or gets it admitted after all. If the handler does none of these, the task still gets one ending.
 */
final class RejectionImpl implements Rejection, EndingRecorder {

    private static final String NOT_DISCARDABLE = " Its future was not made by this pool, so dropping it could leave a"
            + " caller waiting for ever. Use the pool's own submit or supplyAsync for tasks that may be dropped.";

    /** A queue that is found full and then empty has been drained. If that goes on, it rejects for reasons of its own. */
    private static final int MAX_EMPTY_PEEKS = 100;

    private static final Message THREW_LATE = new Message("the reject handler threw after it had settled its task");

    private final Thread submitter = Thread.currentThread();
    private final SubmitTarget target;
    private final ExecutorContext context;
    private final SubmitRules rules;
    private final Runnable task;
    private final @Nullable RejectionAware aware;
    private final PoolConfig config;
    private AdmissionResult result;
    private RejectReason reason;

    private String detail = "";
    private @Nullable InterruptedException interrupt;
    private boolean settled;

    /** Whether the submit may throw though the task is settled: it was discarded, or the JDK's policy says so. */
    private boolean mayThrow;

    RejectionImpl(SubmitTarget target, SubmitRules rules, Runnable task, AdmissionResult result) {
        this.rules = rules;
        this.target = target;
        this.context = target.context();
        this.task = task;
        aware = task instanceof RejectionAware own && own.target() == target ? own : null;
        this.config = context.config();
        this.result = result;
        reason = context.onNotAdmitted(result);
    }

    void handle() {
        setRejected(true);
        context.counters().countRejection(reason);
        context.listeners().taskRejected(task, reason());
        try {
            callHandler(config.rejectHandler());
        } catch (Throwable thrown) {
            if (!settled) {
                settle(Ending.REJECTED);
                if (reason() == RejectReason.FULL) {
                    rules.onThrownAsFull().accept(context);
                }
                throw thrown;
            }
            if (mayThrow) {
                throw thrown;
            }
            // The task has run or will. A submit that throws must mean that it never does.
            Log.warn(context.name(), THREW_LATE, thrown);
        }
    }

    void callHandler(RejectHandler handler) {
        handler.onReject(this);
        if (!settled) {
            discard();
        }
    }

    @Override
    public String poolName() {
        return context.name();
    }

    @Override
    public RejectReason reason() {
        return reason;
    }

    @Override
    public Object task() {
        return Wrapper.unwrap(task);
    }

    @Override
    public int threads() {
        return result.threads();
    }

    @Override
    public int queued() {
        return target.queued(config, reason() == RejectReason.FULL);
    }

    @Override
    public PoolConfig config() {
        return config;
    }

    @Override
    public RejectedExecutionException toException() {
        return new RejectedExecutionException(toString(), interrupt != null ? interrupt : result.cause());
    }

    @Override
    public String toString() {
        // Not a switch, whose hidden table would be a class to initialize: see Preload.
        String why = reason().isLackOfRoom()
                ? whyNoRoom()
                : reason() == RejectReason.SHUTDOWN ? "it has been shut down" : "it could not start a thread";
        return "Pool \"" + poolName() + "\" rejected a " + task().getClass().getName() + ": " + why + " ("
                + target.describeLoad(this) + ")." + detail;
    }

    @Override
    public void runInCaller() {
        Throwable failure = runHere();
        if (failure != null) {
            Log.uncaught(context.name(), failure);
        }
    }

    private String whyNoRoom() {
        if (reason == RejectReason.OVERLOADED) {
            return "it is overloaded, under maxWait " + config.maxWait().orElse(Duration.ZERO);
        }
        if (result.cause() != null) {
            return "it is full and could not start a thread";
        }
        return context.poolControl().isPaused() ? "it is paused and full" : "it is full";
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
        TaskRunner runner = TaskRunner.forCaller(this);
        settled = true; // Only now that nothing can keep it from running.
        context.counters().countRunInCaller();
        return runner.run(task);
    }

    void checkMayRunElsewhere() {
        checkUnsettled();
        String whyNot = target.whyNotForwardable();
        if (whyNot != null) {
            detail = " " + whyNot;
            throw toException();
        }
    }

    @Override
    public void discard() {
        discard(false);
    }

    /** With {@code anyTask}, discards a future that Sluice did not make too, as the JDK's own pool does. */
    void discard(boolean anyTask) {
        checkUnsettled();
        if (!anyTask && !QueuedTasks.isDiscardable(task)) {
            detail = NOT_DISCARDABLE;
            throw toException();
        }
        settled = true;
        mayThrow = true;
        context.recordEnding(Ending.DISCARDED);
        QueuedTasks.cancelDiscarded(task);
    }

    @Override
    public void forwardTo(Executor executor) {
        checkMayRunElsewhere();
        executor.execute(task);
        settle(Ending.FORWARDED);
    }

    /** Records that a user's JDK handler has returned, and so owns the task. */
    void onHandlerReturned() {
        if (!settled) {
            settle(Ending.FORWARDED);
        }
        // The handler may have put the task in the queue just as the last worker retired.
        rules.signals().startWorkersIfNeeded();
    }

    @Override
    public boolean replaceOldest() {
        return replaceOldest(false);
    }

    boolean replaceOldest(boolean anyTask) {
        checkUnsettled();
        int emptyPeeks = 0;
        while (!accept(target.admit(task))) {
            if (!reason().isLackOfRoom() || context.regulator().letsNoneWait(config) || emptyPeeks == MAX_EMPTY_PEEKS) {
                return false;
            }
            Runnable oldest = target.oldest();
            if (oldest == null) {
                emptyPeeks++;
            } else if (!anyTask && !QueuedTasks.isDiscardable(oldest)) {
                detail = " The oldest queued task was not evicted." + NOT_DISCARDABLE;
                return false;
            } else if (target.evict(oldest)) {
                QueuedTasks.cancelDiscarded(oldest);
            }
        }
        return true;
    }

    @Override
    public boolean awaitRoom(Duration timeout) {
        checkUnsettled();
        long nanos = TimeUnit.NANOSECONDS.convert(timeout);
        context.counters().addBlockedSubmitters(1);
        try {
            long left = nanos;
            AdmissionResult latest;
            while (true) {
                long untilExpiry = task instanceof TaskFuture<?> future ? future.nanosUntilExpiry() : Platform.FOREVER;
                long limit = Math.min(left, untilExpiry);
                latest = aware != null ? aware.awaitRoom(limit) : target.awaitRoom(task, limit);
                if (latest != null || limit == left) {
                    break;
                }
                if (tryExpire((TaskFuture<?>) task)) {
                    return true;
                }
                left -= limit; // The wait took real time, and a manual clock has not reached the queue limit.
            }
            if (latest == null) {
                detail = " No room came within " + timeout + ".";
                return false;
            }
            return accept(latest);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            interrupt = e;
            detail = " The submitter was interrupted while it waited for room.";
            return false;
        } finally {
            context.counters().addBlockedSubmitters(-1);
        }
    }

    /** A queue limit counts from the submit, and so ends a wait for room too. */
    private boolean tryExpire(TaskFuture<?> future) {
        future.expireIfOverdue();
        if (!future.isDone()) {
            return false;
        }
        settle(future.externalEnding());
        return true;
    }

    Runnable runnable() {
        return task;
    }

    SubmitRules rules() {
        return rules;
    }

    @Override
    public ExecutorContext context() {
        return context;
    }

    @Override
    public void recordEnding(Ending ending) {
        context.recordEnding(ending);
    }

    /** Keeps the result of another attempt to admit this task, and returns whether it was accepted. */
    private boolean accept(AdmissionResult latest) {
        settled = latest.reason() == null;
        if (settled) {
            setRejected(false);
        } else {
            result = latest;
            reason = context.onNotAdmitted(latest);
        }
        return settled;
    }

    private void setRejected(boolean rejected) {
        if (aware != null) {
            aware.setRejected(rejected);
        }
    }

    private void settle(Ending ending) {
        settled = true;
        context.recordEnding(ending);
    }

    private void checkUnsettled() {
        StackSpace.check();
        checkState(
                Thread.currentThread() == submitter && !settled,
                "a rejected task is settled once, by its handler, on the submitting thread");
    }
}

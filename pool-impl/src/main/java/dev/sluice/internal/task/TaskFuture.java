package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.MoreExecutors;
import dev.sluice.api.Ending;
import dev.sluice.internal.queue.Arrival;
import dev.sluice.internal.wait.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * A task and its future in one object.
 *
 * <pre>
 *   WAITING --run--&gt; RUNNING --&gt; SETTLING --&gt; SUCCEEDED or FAILED
 *      |                |--run deadline--&gt; OVERRUN --&gt; FAILED
 *      |                |--cancel(true)--&gt; INTERRUPTING --&gt; CANCELLED
 *      |----------------'--cancel----------------------------^
 *      '--queue deadline--&gt; SETTLING --&gt; EXPIRED
 * </pre>
 *
 * <p>The CAS to SETTLING decides the ending, and the result is published only after that has been counted. So the
 * pool's counts agree with the future, and include it by the time {@code get} returns. A cancel or a deadline
 * ends the future first, and is counted a moment later.
 */
public non-sealed class TaskFuture<T extends @Nullable Object> extends WatchedFuture<T>
        implements OwnFuture<T>, Wrapper {

    // The states. They are numbers since storing a reference costs a barrier, and in an old object a scan later on.
    private static final byte WAITING = 0;
    private static final byte RUNNING = 1;
    // Done from here on.
    private static final byte SETTLING = 2;
    private static final byte OVERRUN = 3;
    // Published from here on.
    private static final byte SUCCEEDED = 4;
    private static final byte FAILED = 5;
    private static final byte EXPIRED = 6;
    // Cancelled from here on.
    private static final byte INTERRUPTING = 7;
    private static final byte CANCELLED = 8;

    private record Stamp(long time) {}

    private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", byte.class);
    private static final VarHandle OUTCOME = Handles.field(MethodHandles.lookup(), "outcome", Object.class);

    private volatile byte state;

    /** Owned by whoever takes the state out of WAITING. */
    private @Nullable Object work;

    /** Whether the work has been {@linkplain Work#strip stripped} of its adapter. That saves an object. */
    private boolean bare;

    /** A time of arrival, if any; then the running thread; then the result or failure, which {@link #state} publishes. */
    private @Nullable Object outcome;

    private @Nullable Referee referee;

    @SuppressWarnings("this-escape") // Limits act on their future only once it has been submitted.
    public TaskFuture(Callable<T> work, FutureHost host) {
        super(host);
        this.work = Work.strip(requireNonNull(work, "task"));
        bare = this.work != work;
        if (work instanceof LimitedWork<T> limited) {
            limited.applyTo(this);
        }
    }

    @Override
    public final void runFor(Referee watching) {
        referee = watching;
        run(); // Through the public method, which is where tracing agents restore their context.
    }

    @Override
    public final void run() {
        Referee watching = referee;
        referee = null;
        if (work instanceof LimitedWork<?> limited) { // A racy read: if it is stale, the CAS in there or below fails.
            limited.expireIfStale();
        }
        if (!STATE.compareAndSet(this, WAITING, RUNNING)) {
            return;
        }
        OUTCOME.setOpaque(this, Thread.currentThread()); // Opaque: an interrupter that has seen RUNNING waits for it.
        boolean watched = watching != null && watching.watchesCurrentThread();
        runBody(requireNonNull(work), watched ? watching : null);
    }

    private void runBody(Object body, @Nullable Referee watching) {
        if (!enter(watching)) {
            cancel(false);
            release();
            endOvertaken(body, false, watching);
            exited();
            return;
        }
        if (watching != null) {
            watching.bodyStarts(body);
        }
        T result = null;
        Throwable failure = null;
        try {
            if (bare) {
                Work.runStripped(body);
            } else {
                result = callable(body).call();
            }
        } catch (Throwable thrown) {
            failure = thrown;
        }
        release();
        Throwable reported = failure != null && state == RUNNING ? failure : null;
        if (watching != null) {
            watching.bodyEnded(body, reported);
        }
        if (STATE.compareAndSet(this, RUNNING, SETTLING)) {
            if (watching != null) {
                watching.count(failure == null ? Ending.COMPLETED : Ending.FAILED);
            }
            publish(failure == null ? SUCCEEDED : FAILED, failure == null ? result : failure, watching);
        } else {
            endOvertaken(body, reported != null, watching);
        }
        exited();
    }

    /** The body is over, and a cancel or a deadline has ended the future ahead of it. */
    private void endOvertaken(Object body, boolean failureReported, @Nullable Referee watching) {
        // Their interrupt must land before this returns, or it would hit the thread's next task.
        while (state == INTERRUPTING || state == OVERRUN) {
            host().platform().giveWay();
        }
        boolean overran = state == FAILED;
        if (overran) {
            Thread.interrupted(); // This may be the submitter's own thread, which nobody meant to interrupt.
        } else {
            outcome = null;
        }
        if (watching != null) {
            watching.bodyEnded(body, overran && !failureReported ? failure() : null);
            watching.count(overran ? Ending.FAILED : Ending.CANCELLED);
        }
    }

    /** Called once a venue has taken this future, or its reject handler has settled it. */
    public final void accepted() {
        if (work instanceof LimitedWork<?> limited) {
            limited.watchQueue();
        }
    }

    /** Fails a task that has waited too long, unless it has started. */
    final void expire(Throwable cause) {
        if (STATE.compareAndSet(this, WAITING, SETTLING)) {
            outcome = cause;
            state = EXPIRED;
            leaveQueue(Ending.EXPIRED);
        }
    }

    /** Fails and interrupts a task that has run too long, unless it is over. */
    final void cutShort(Throwable cause) {
        if (STATE.compareAndSet(this, RUNNING, OVERRUN)) {
            try {
                interruptRunner();
            } finally {
                publish(FAILED, cause, null);
            }
        }
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        if (cancelIfWaiting()) {
            return true;
        }
        if (!STATE.compareAndSet(this, RUNNING, mayInterruptIfRunning ? INTERRUPTING : CANCELLED)) {
            return false;
        }
        try {
            if (mayInterruptIfRunning) {
                interruptRunner();
            }
        } finally {
            publish(CANCELLED, null, null);
        }
        return true;
    }

    private void interruptRunner() {
        Object runner = OUTCOME.getOpaque(this);
        while (!(runner instanceof Thread)) { // It has just taken the state, and is about to name itself.
            host().platform().giveWay();
            runner = OUTCOME.getOpaque(this);
        }
        ((Thread) runner).interrupt();
    }

    public final boolean cancelIfWaiting() {
        if (!STATE.compareAndSet(this, WAITING, CANCELLED)) {
            return false;
        }
        leaveQueue(Ending.CANCELLED);
        return true;
    }

    private void leaveQueue(Ending ending) {
        try {
            host().remove(this, ending);
        } finally {
            endUnrun();
        }
    }

    private void endUnrun() {
        release();
        finish(null);
        exited();
    }

    @Override
    public final void fail(Throwable cause) {
        if (STATE.compareAndSet(this, WAITING, SETTLING)) {
            outcome = cause;
            state = FAILED;
            endUnrun();
        }
    }

    @Override
    public final void drop() {
        surrender();
    }

    /** Cancels this future, which is in no queue, and returns a fresh one of its work; or null if it had ended. */
    public final @Nullable Runnable handBack() {
        Callable<T> unrun = surrender();
        return unrun == null ? null : new HandedBack<>(LimitedWork.withoutLimits(unrun));
    }

    private @Nullable Callable<T> surrender() {
        if (!STATE.compareAndSet(this, WAITING, CANCELLED)) {
            return null;
        }
        Callable<T> unrun = callable(requireNonNull(work));
        endUnrun();
        return unrun;
    }

    @SuppressWarnings("unchecked") // It puts back what the constructor took apart.
    private Callable<T> callable(Object body) {
        return (Callable<T>) (bare ? Work.restore(body) : body);
    }

    private void release() {
        if (work instanceof LimitedWork<?> limited) {
            limited.disarm();
        }
        work = null;
        forgetSlot();
    }

    private void publish(byte stage, @Nullable Object value, @Nullable Referee watching) {
        outcome = value;
        state = stage;
        finish(watching);
    }

    /** Runs on the thread that is about to do the work, and returns false to cancel it after all. */
    protected boolean enter(@Nullable Referee watching) {
        return true;
    }

    /** Runs once, when this future has ended and its work has either returned or is sure never to start. */
    protected void exited() {}

    @Override
    public final Ending endingElsewhere() {
        if (isDone()) {
            awaitPublication();
        }
        return state == EXPIRED ? Ending.EXPIRED : OwnFuture.super.endingElsewhere();
    }

    @Override
    public final void whenDone(Runnable action) {
        addListener(action, MoreExecutors.directExecutor());
    }

    @Override
    final T outcome() throws ExecutionException {
        byte stage = state;
        if (stage == SUCCEEDED) {
            return result();
        }
        if (stage == FAILED || stage == EXPIRED) {
            throw new ExecutionException((Throwable) outcome);
        }
        throw cancellation();
    }

    private static CancellationException cancellation() {
        return new CancellationException("the task was cancelled, or its pool discarded it or was stopped");
    }

    /** What the work threw, once this future has failed. */
    public final @Nullable Throwable failure() {
        byte stage = state;
        return stage == FAILED || stage == EXPIRED ? (Throwable) outcome : null;
    }

    protected final @Nullable Throwable failureOrCancellation() {
        return isCancelled() ? cancellation() : failure();
    }

    /** What the work returned, once this future has succeeded. */
    @SuppressWarnings({"unchecked", "NullAway"})
    protected final T result() {
        Object value = outcome;
        return value instanceof Stamp ? null : (T) value;
    }

    @Override
    final boolean isPublished() {
        return state >= SUCCEEDED;
    }

    @Override
    public final boolean isDone() {
        return state >= SETTLING;
    }

    @Override
    public final boolean isCancelled() {
        return state >= INTERRUPTING;
    }

    /** Notes the time of arrival, for a queue that cannot. */
    public final void setArrival(long stamp) {
        OUTCOME.compareAndSet(this, null, new Stamp(stamp)); // A CAS, in case another pool is running it.
    }

    public final long arrival() {
        return outcome instanceof Stamp stamp ? stamp.time : Arrival.UNKNOWN;
    }

    @Override
    public final Object wrapped() {
        Object inside = work;
        return inside == null ? this : inside;
    }

    @Override
    public final String toString() {
        return describe(this);
    }

    /** Names the task by its class: its own {@code toString} may throw, or print this future. */
    static String describe(Future<?> future) {
        String stage = future.isCancelled()
                ? "cancelled"
                : future.isDone()
                        ? "done"
                        : "pending " + Wrapper.unwrap(future).getClass().getName();
        return "Future@" + Integer.toHexString(System.identityHashCode(future)) + "[" + stage + "]";
    }
}

package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.Ending;
import dev.sluice.internal.callback.Callbacks;
import dev.sluice.internal.util.Handles;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.util.Timestamps;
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
 *
 *   RUNNING --cancel(false)--&gt; UNWANTED --the body ends--&gt; CANCELLED
 *                                 '--run deadline--&gt; INTERRUPTING
 * </pre>
 *
 * <p>The CAS to SETTLING decides the ending, and the result is published only after that has been counted. So the
 * pool's counts agree with the future, and include it by the time {@code get} returns. A cancel or a deadline
 * ends the future first, and is counted a moment later.
 *
 * <p>Nothing between a CAS and the end of its work can run out of memory.
 */
public non-sealed class TaskFuture<T extends @Nullable Object> extends AbstractWaitableFuture<T>
        implements PoolFuture<T>, Wrapper {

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
    private static final byte UNWANTED = 9;

    private record Stamp(long time) {}

    private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", byte.class);
    private static final VarHandle OUTCOME = Handles.field(MethodHandles.lookup(), "outcome", Object.class);

    static { // The first call through a handle allocates.
        TaskFuture<Boolean> linked = new TaskFuture<>(() -> true, FutureOwner.NONE);
        linked.move(WAITING, RUNNING);
        linked.nameRunner();
        linked.runner();
    }

    private volatile byte state;

    /** Owned by whoever takes the state out of WAITING. */
    private @Nullable Object work;

    /** Whether the work has been {@linkplain Callables#strip stripped} of its adapter. That saves an object. */
    private boolean bare;

    /** A time of arrival, if any; then the running thread; then the result or failure, which {@link #state} publishes. */
    private @Nullable Object outcome;

    private @Nullable RunObserver observer;

    @SuppressWarnings("this-escape") // Limits act on their future only once it has been submitted.
    public TaskFuture(Callable<T> work, FutureOwner owner) {
        super(owner);
        this.work = Callables.strip(requireNonNull(work, "task"));
        bare = this.work != work;
        if (work instanceof DeadlineCallable<T> limited) {
            limited.applyTo(this);
        }
    }

    @Override
    public final void runObserved(RunObserver observer) {
        this.observer = observer;
        run(); // Through the public method, which is where tracing agents restore their context.
    }

    @Override
    public final void run() {
        RunObserver observer = this.observer;
        this.observer = null;
        if (observer == null) {
            StackSpace.check();
        }
        expireIfOverdue();
        if (!move(WAITING, RUNNING)) {
            return;
        }
        nameRunner(); // Opaque: an interrupter that has seen RUNNING waits for it.
        boolean watched = observer != null && observer.observesCurrentThread();
        runBody(requireNonNull(work), watched ? observer : null);
    }

    private boolean move(byte from, byte to) {
        return STATE.compareAndSet(this, from, to);
    }

    private void nameRunner() {
        OUTCOME.setOpaque(this, Thread.currentThread());
    }

    private @Nullable Object runner() {
        return OUTCOME.getOpaque(this);
    }

    private void runBody(Object body, @Nullable RunObserver observer) {
        T result = null;
        Throwable failure = null;
        try {
            if (!beforeRun(observer)) {
                cancelNow(false);
                release();
                endOvertaken(body, false, observer);
                afterExit();
                return;
            }
            if (observer != null) {
                observer.beforeBody(body);
            }
            if (bare) {
                Callables.runStripped(body);
            } else {
                result = call(callable(body), observer);
            }
        } catch (Throwable thrown) {
            failure = thrown;
        }
        if (work != null) {
            settle(body, result, failure, observer);
        }
    }

    /** Calls the work. A subclass may {@link #settle} from inside it, and what this then returns or throws is ignored. */
    T call(Callable<T> body, @Nullable RunObserver observer) throws Exception {
        return body.call();
    }

    /** Ends this future, on the thread that is running it, with what the work gave. */
    final void settle(Object body, @Nullable T result, @Nullable Throwable failure, @Nullable RunObserver observer) {
        release();
        Throwable reported = failure != null && state == RUNNING ? failure : null;
        if (observer != null) {
            observer.afterBody(body, reported);
        }
        if (move(RUNNING, SETTLING)) {
            if (observer != null) {
                observer.recordEnding(failure == null ? Ending.COMPLETED : Ending.FAILED);
            }
            outcome = failure == null ? result : failure;
            state = failure == null ? SUCCEEDED : FAILED;
            onDone(observer);
        } else {
            endOvertaken(body, reported != null, observer);
        }

        afterExit();
    }

    /** The body is over, and a cancel or a deadline has ended the future ahead of it. */
    private void endOvertaken(Object body, boolean failureReported, @Nullable RunObserver observer) {
        move(UNWANTED, CANCELLED);
        // Their interrupt must land before this returns, or it would hit the thread's next task.
        while (state == INTERRUPTING || state == OVERRUN) {
            owner().platform().yieldNow();
        }
        boolean overran = state == FAILED;
        if (body instanceof DeadlineCallable<?> limited && limited.ownsInterrupt()) {
            Thread.interrupted(); // This may be the submitter's own thread, which nobody meant to interrupt.
        }
        if (!overran) {
            outcome = null;
        }
        if (observer != null) {
            observer.afterBody(body, overran && !failureReported ? failure() : null);
            observer.recordEnding(overran ? Ending.FAILED : Ending.CANCELLED);
        }
    }

    /** Called once a venue has taken this future, or its reject handler has settled it. */
    public final void onAccepted() {
        if (work instanceof DeadlineCallable<?> limited) {
            limited.watchQueue();
        }
    }

    /** How much longer this may wait to start; {@link Platform#FOREVER} if it has no such limit. */
    public final long nanosUntilExpiry() {
        return work instanceof DeadlineCallable<?> limited ? limited.nanosUntilStale() : Platform.FOREVER;
    }

    /** Does not wait for the alarm, which may be late. */
    public final void expireIfOverdue() {
        if (work instanceof DeadlineCallable<?> limited) { // A racy read: if it is stale, the CAS in expire() fails.
            limited.expireIfStale();
        }
    }

    /** Fails a task that has waited too long, unless it has started. */
    final void expire(Throwable cause) {
        if (move(WAITING, SETTLING)) {
            outcome = cause;
            state = EXPIRED;
            owner().onFailedUnrun(this, cause);
            leaveQueue(Ending.EXPIRED);
        }
    }

    /** Interrupts a task that has run too long, unless it is over; and fails it, unless it has been cancelled. */
    final void cutShort(Throwable cause, DeadlineCallable<?> limited) {
        if (move(RUNNING, OVERRUN)) {
            try {
                limited.setFlag = interruptRunner();
                owner().onRunDeadline();
            } finally {
                outcome = cause;
                state = FAILED;
                announce(false);
            }
        } else if (move(UNWANTED, INTERRUPTING)) {
            try {
                limited.setFlag = interruptRunner();
            } finally {
                state = CANCELLED;
            }
        }
    }

    @Override
    public final boolean cancel(boolean mayInterruptIfRunning) {
        StackSpace.check();
        return cancelNow(mayInterruptIfRunning);
    }

    /** Like {@link #cancel}, for the engine, which has checked its {@link StackSpace} already. */
    public boolean cancelNow(boolean mayInterruptIfRunning) {
        if (cancelIfWaiting()) {
            return true;
        }
        if (!move(RUNNING, mayInterruptIfRunning ? INTERRUPTING : UNWANTED)) {
            return false;
        }
        try {
            if (mayInterruptIfRunning) {
                interruptRunner();
            }
        } finally {
            if (mayInterruptIfRunning) {
                state = CANCELLED;
            }
            announce(false);
        }
        return true;
    }

    /** Returns false if the thread had been interrupted already. */
    private boolean interruptRunner() {
        Object runner = runner();
        while (!(runner instanceof Thread)) { // It has just taken the state, and is about to name itself.
            owner().platform().yieldNow();
            runner = runner();
        }
        boolean wasClear = !((Thread) runner).isInterrupted();
        ((Thread) runner).interrupt();
        return wasClear;
    }

    public final boolean cancelIfWaiting() {
        if (!move(WAITING, CANCELLED)) {
            return false;
        }
        leaveQueue(Ending.CANCELLED);
        return true;
    }

    /** Its leaving may end its lane or its pool, whose listeners must not hold up those who are waiting for this. */
    @SuppressWarnings("try") // The deferral acts through the thread.
    private void leaveQueue(Ending ending) {
        try (Callbacks deferral = isObserved() ? Callbacks.defer(owner().platform()) : null) {
            try {
                owner().remove(this, ending);
            } catch (Error noMemory) {
                // It stays queued, and the worker that takes it will find that it has ended.
            } finally {
                endUnrun();
            }
        }
    }

    private void endUnrun() {
        release();
        announce(true);
    }

    /** Tells of an ending that the running of the task did not bring about. Users' code goes through {@link Callbacks}. */
    private void announce(boolean neverRan) {
        if (!wakeSleepers()
                && !hasUserCallbacks()) { // A listener that comes after this finds the outcome, and calls itself.
            if (neverRan) {
                afterExit();
            }
            return;
        }
        Runnable hooks;
        try {
            hooks = () -> runHooks(neverRan);
        } catch (Error noMemory) {
            runHooks(neverRan);
            return;
        }
        Callbacks.run(hooks);
    }

    private void runHooks(boolean neverRan) {
        onDone(null);
        if (neverRan) {
            afterExit();
        }
    }

    /** Whether {@link #finish} is overridden, or {@link #afterExit} may run users' code. Neither may throw. */
    protected boolean hasUserCallbacks() {
        return getClass() != TaskFuture.class;
    }

    @Override
    public final void fail(Throwable cause) {
        if (move(WAITING, SETTLING)) {
            outcome = cause;
            state = FAILED;
            endUnrun();
        }
    }

    @Override
    public final void cancelUnqueued() {
        if (move(WAITING, CANCELLED)) {
            endUnrun();
        }
    }

    /** Cancels a future that nobody else has seen, and runs none of its hooks. Returns false if it has started or ended. */
    public final boolean cancelSilently() {
        boolean withdrawn = move(WAITING, CANCELLED);
        if (withdrawn) {
            release();
        }
        return withdrawn;
    }

    /** Cancels this future, which is in no queue, and returns a fresh one of its work; or null if it had ended. */
    public final @Nullable Runnable handBack() {
        if (!move(WAITING, CANCELLED)) {
            return null;
        }
        try {
            return new HandedBackTask<>(DeadlineCallable.withoutLimits(callable(requireNonNull(work))));
        } finally {
            endUnrun();
        }
    }

    @SuppressWarnings("unchecked") // It puts back what the constructor took apart.
    private Callable<T> callable(Object body) {
        return (Callable<T>) (bare ? Callables.restore(body) : body);
    }

    private void release() {
        if (work instanceof DeadlineCallable<?> limited) {
            limited.disarm();
        }
        work = null;
        forgetSlot();
    }

    /** Runs on the thread that is about to do the work, and returns false to cancel it after all. */
    protected boolean beforeRun(@Nullable RunObserver observer) {
        return true;
    }

    /** Runs once, when this future has ended and its work has either returned or is sure never to start. */
    protected void afterExit() {}

    @Override
    public final Ending externalEnding() {
        if (isDone()) {
            awaitPublication();
        }
        return state == EXPIRED ? Ending.EXPIRED : PoolFuture.super.externalEnding();
    }

    @Override
    public final void whenDone(Runnable action) {
        listen(WaitNode.listener(action, null));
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
    public final void setEnqueueTime(long stamp) {
        OUTCOME.compareAndSet(this, null, new Stamp(stamp)); // A CAS, in case another pool is running it.
    }

    public final long enqueueTime() {
        return outcome instanceof Stamp stamp ? stamp.time : Timestamps.UNKNOWN;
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

package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.Ending;
import dev.sluice.internal.callback.Callbacks;
import dev.sluice.internal.cancel.CancelScope;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.util.Timestamps;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * A task and its future in one object. This class makes the transitions that {@link FutureState} shows.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>One CAS decides the ending. The thread that takes the state out of WAITING owns the work.
 *   <li>A task that runs to its end is recorded before its outcome is published, so the pool's counts include it when
 *       {@code get} returns. A cancel or a deadline ends the future first, and is recorded a moment later.
 *   <li>The interrupt of a cancel or a deadline arrives before {@link #run} returns, and so never hits a later task.
 *   <li>Running out of memory cannot stop a transition between its CAS and its last step.
 * </ol>
 */
public non-sealed class TaskFuture<T extends @Nullable Object> extends AbstractWaitableFuture<T>
        implements PoolFuture<T>, Wrapper, ExpirySweep.Expiring {

    /** A {@code Callable}, unless it is {@link #stripped}. Null once it has returned or can no longer start. */
    private @Nullable Object work;

    /** Whether the work is held {@linkplain Callables#strip without its adapter}, which saves an object. */
    @SuppressWarnings("FieldCanBeFinal")
    private boolean stripped;

    private @Nullable RunObserver observer;

    @SuppressWarnings("this-escape") // Deadlines act on their future only once it has been submitted.
    public TaskFuture(Callable<T> work, FutureOwner owner) {
        super(owner);
        this.work = Callables.strip(requireNonNull(work, "task"));
        stripped = this.work != work;
        if (work instanceof DeadlineCallable<T> deadlines) {
            deadlines.applyTo(this);
        }
    }

    @Override
    protected void prefetch() {
        super.prefetch();
        if (work instanceof DeadlineCallable<?> deadlines) {
            deadlines.touched = true;
        }
    }

    // Running.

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
        if ((observer == null || !observer.isWorker()) && CancelScope.isOpenOnCurrentThread()) {
            CancelScope.runInline(this, () -> runIfWaiting(observer));
        } else {
            runIfWaiting(observer);
        }
    }

    private void runIfWaiting(@Nullable RunObserver observer) {
        long now = expireIfOverdue();
        if (casState(WAITING, RUNNING)) {
            setRunner(Thread.currentThread());
            runBody(requireNonNull(work), observer != null && observer.observesCurrentThread() ? observer : null, now);
        }
    }

    private void runBody(Object body, @Nullable RunObserver observer, long now) {
        T result = null;
        Throwable failure = null;
        try {
            if (!beforeRun(observer)) {
                cancelNow(false);
                releaseWork();
                exitAlreadyEnded(body, false, observer);
                afterExit();
                return;
            }
            boolean calledListeners = observer != null && observer.beforeBody(body, now);
            if (body instanceof DeadlineCallable<?> deadlines) {
                deadlines.onStart(
                        calledListeners ? owner().platform().nanoTime() : now, mayOutliveItsThread() ? null : observer);
            }
            if (stripped) {
                Callables.run(body);
            } else {
                result = call(asCallable(body), observer);
            }
        } catch (Throwable thrown) {
            failure = thrown;
        }
        if (work != null) {
            onReturn(body, result, failure, observer);
        }
    }

    /** Called when the work has returned or thrown. It must lead to one call of {@link #finishRun}. */
    void onReturn(Object body, @Nullable T result, @Nullable Throwable failure, @Nullable RunObserver observer) {
        finishRun(body, result, failure, observer);
    }

    /** Whether another thread may call {@link #finishRun}, after this one has gone on. */
    boolean mayOutliveItsThread() {
        return false;
    }

    /** Calls the work. If an override calls {@link #finishRun} itself, what it then returns or throws is ignored. */
    T call(Callable<T> body, @Nullable RunObserver observer) throws Exception {
        return body.call();
    }

    /** Ends this future with the work's result or failure. */
    final void finishRun(Object body, @Nullable T result, @Nullable Throwable failure, @Nullable EndObserver observer) {
        releaseWork();
        Throwable reported = failure != null && currentState() == RUNNING ? failure : null;
        if (observer != null) {
            observer.afterBody(body, reported);
        }
        if (casState(RUNNING, COMPLETING)) {
            if (observer != null) {
                observer.recordEnding(failure == null ? Ending.COMPLETED : Ending.FAILED); // Invariant 2.
            }
            publish(failure == null ? SUCCEEDED : FAILED, failure == null ? result : failure);
            onDone(observer);
        } else {
            exitAlreadyEnded(body, reported != null, observer);
        }
        afterExit();
    }

    /** Finishes a run whose future a cancel or the run deadline has ended first. */
    private void exitAlreadyEnded(Object body, boolean failureReported, @Nullable EndObserver observer) {
        casState(CANCELLED_RUNNING, CANCELLED);
        clearOwnInterrupt(body);
        boolean timedOut = currentState() == FAILED;
        if (!timedOut) {
            setRunner(null);
        }
        if (observer != null) {
            observer.afterBody(body, timedOut && !failureReported ? failure() : null);
            observer.recordEnding(timedOut ? Ending.FAILED : Ending.CANCELLED);
        }
    }

    /** Waits for an interrupt that is under way: invariant 3. It then clears the run deadline's, once. */
    final void clearOwnInterrupt(Object body) {
        while (currentState() == INTERRUPTING || currentState() == TIMING_OUT) {
            owner().platform().yieldNow();
        }
        if (body instanceof DeadlineCallable<?> deadlines && deadlines.ownsInterrupt()) {
            deadlines.setInterruptFlag = false;
            Thread.interrupted(); // This may be the submitter's own thread, which nobody meant to interrupt.
        }
    }

    // Deadlines.

    /**
     * Makes sure that this expires while it waits, and never throws. It is first called once the future has been admitted,
     * or its reject handler has dealt with it, so a rejected one leaves no alarm behind. {@code sweep} is that of the queue
     * where it may be.
     */
    public final void watchQueueLimit(@Nullable ExpirySweep sweep) {
        if (work instanceof DeadlineCallable<?> deadlines) {
            deadlines.watchQueueLimit(sweep);
        }
    }

    @Override
    public final void setQueueAlarm() {
        if (work instanceof DeadlineCallable<?> deadlines) {
            deadlines.setQueueAlarm();
        }
    }

    /** How much longer this may wait to start; {@link Platform#FOREVER} if it has no queue deadline. */
    public final long nanosUntilExpiry() {
        return work instanceof DeadlineCallable<?> deadlines ? deadlines.nanosUntilExpiry() : Platform.FOREVER;
    }

    /**
     * Applies the queue deadline without waiting for its alarm, which may be late. Returns the time, if the future has any
     * deadline, or else {@link Timestamps#UNKNOWN}.
     */
    public final long expireIfOverdue() {
        // If this read is out of date, the CAS in expire() fails.
        return work instanceof DeadlineCallable<?> deadlines ? deadlines.expireIfOverdue() : Timestamps.UNKNOWN;
    }

    /** The queue deadline has passed: fails the task, unless it has started. */
    final void expire(Throwable cause) {
        if (casState(WAITING, COMPLETING)) {
            publish(EXPIRED, cause);
            if (!isObserved()) {
                owner().onUnobservedExpiry(cause);
            }
            leaveQueue(Ending.EXPIRED);
        }
    }

    /** The run deadline has passed: interrupts the task if it is still running, and fails it unless it is cancelled. */
    final void timeOut(Throwable cause, DeadlineCallable<?> deadlines) {
        if (casState(RUNNING, TIMING_OUT)) {
            try {
                deadlines.setInterruptFlag = interruptRunner();
                owner().onRunDeadline();
            } finally {
                publish(FAILED, cause);
                notifyEnded(false);
            }
            owner().afterRunDeadline();
        } else if (casState(CANCELLED_RUNNING, INTERRUPTING)) {
            try {
                deadlines.setInterruptFlag = interruptRunner();
            } finally {
                publish(CANCELLED, null);
            }
        }
    }

    // Cancelling, and the other endings of a task that never starts.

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
        if (!casState(RUNNING, mayInterruptIfRunning ? INTERRUPTING : CANCELLED_RUNNING)) {
            return false;
        }
        try {
            if (mayInterruptIfRunning) {
                interruptRunner();
            }
        } finally {
            if (mayInterruptIfRunning) {
                publish(CANCELLED, null);
            }
            notifyEnded(false);
        }
        return true;
    }

    /** Returns false if the thread had been interrupted already. */
    boolean interruptRunner() {
        Thread runner;
        while ((runner = runner()) == null) { // It is between its CAS to RUNNING and setRunner().
            owner().platform().yieldNow();
        }
        boolean wasClear = !runner.isInterrupted();
        CancelScope.interrupt(runner, this);
        return wasClear;
    }

    public final boolean cancelIfWaiting() {
        boolean cancelled = casState(WAITING, CANCELLED);
        if (cancelled) {
            leaveQueue(Ending.CANCELLED);
        }
        return cancelled;
    }

    /** The removal may terminate the executor, whose listeners are deferred so that this future's waiters wake first. */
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

    @Override
    public final void fail(Throwable cause) {
        if (casState(WAITING, COMPLETING)) {
            publish(FAILED, cause);
            endUnrun();
        }
    }

    @Override
    public final void cancelUnqueued() {
        if (casState(WAITING, CANCELLED)) {
            endUnrun();
        }
    }

    /** Cancels a future that no user has seen, and runs none of its hooks. Returns false if it has started or ended. */
    public final boolean cancelSilently() {
        boolean cancelled = casState(WAITING, CANCELLED);
        if (cancelled) {
            releaseWork();
        }
        return cancelled;
    }

    /** Cancels this future, which is in no queue, and returns a new one for its work; or null if it had ended. */
    public final @Nullable Runnable handBack() {
        if (!casState(WAITING, CANCELLED)) {
            return null;
        }
        try {
            return new HandedBackTask<>(DeadlineCallable.withoutDeadlines(asCallable(requireNonNull(work))));
        } finally {
            endUnrun();
        }
    }

    private void endUnrun() {
        releaseWork();
        notifyEnded(true);
    }

    /** Wakes the waiters after an ending that the body did not cause, and runs the hooks through {@link Callbacks}. */
    private void notifyEnded(boolean neverRan) {
        boolean hasListeners = wakeWaiters(); // A listener that is added later finds the outcome, and runs.
        boolean hasHooks = hasUserCallbacks();
        if (neverRan && !hasHooks) {
            afterExit();
        }
        if (!hasListeners && !hasHooks) {
            return;
        }
        boolean exits = neverRan && hasHooks;
        Runnable hooks;
        try {
            hooks = () -> runHooks(exits);
        } catch (Error noMemory) { // Invariant 4.
            runHooks(exits);
            return;
        }
        Callbacks.run(hooks);
    }

    private void runHooks(boolean exits) {
        onDone(null);
        if (exits) {
            afterExit();
        }
    }

    private void releaseWork() {
        if (work instanceof DeadlineCallable<?> deadlines) {
            deadlines.onEnd();
        }
        work = null;
        forgetSlot();
    }

    /** The work with its decorator and deadlines, for a submitter whose future has not started; or null if it has ended. */
    public final @Nullable Callable<T> preparedWork() {
        Object prepared = work;
        return prepared == null ? null : asCallable(prepared);
    }

    @SuppressWarnings("unchecked") // The constructor was given a Callable<T>.
    private Callable<T> asCallable(Object body) {
        return (Callable<T>) (stripped ? Callables.adapt(body) : body);
    }

    // Hooks for subclasses.

    /** Runs on the thread that is about to do the work, and returns false to cancel it after all. */
    protected boolean beforeRun(@Nullable RunObserver observer) {
        return true;
    }

    /** Runs once, when this future has ended and its work has either returned or is sure never to start. */
    protected void afterExit() {}

    /** Whether {@link #onDone} is overridden, or {@link #afterExit} may run users' code. Neither may throw. */
    protected boolean hasUserCallbacks() {
        return getClass() != TaskFuture.class;
    }

    @Override
    public final Ending externalEnding() {
        if (isDone()) {
            awaitPublication();
        }
        return currentState() == EXPIRED ? Ending.EXPIRED : PoolFuture.super.externalEnding();
    }

    @Override
    public final Object wrapped() {
        Object inside = work;
        return inside == null ? this : inside;
    }

    @Override
    public final String toString() {
        return PoolFuture.describe(this);
    }
}

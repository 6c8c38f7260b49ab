package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.StackSpace;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A task whose caller holds a {@code CompletableFuture}. Whichever of the two ends first ends the other. */
public final class CompletableTask<T extends @Nullable Object> extends TaskFuture<T> {

    private final Promise promise = new Promise();

    /** The link in {@link PendingCompletions}, under its lock. */
    @Nullable
    CompletableTask<?> nextPending;

    public CompletableTask(Callable<T> work, FutureOwner owner) {
        super(work, owner);
    }

    public CompletableFuture<T> promise() {
        return promise;
    }

    @Override
    protected void prefetch() {
        super.prefetch();
        promise.touched = true;
    }

    @Override
    protected void onDone(@Nullable RunObserver observer) {
        if (observer != null) {
            observer.beforeCallbacks(); // Always: a dependent stage can be added up to the last moment.
        }
        if (tryComplete() != null) {
            owner().completeLater(this);
        }
        super.onDone(observer);
    }

    /** Completes the promise as the task has ended. Returns the error, if there is no memory for that. */
    public @Nullable Error tryComplete() {
        try {
            promise.follow();
            return null;
        } catch (Error noMemory) {
            return noMemory;
        }
    }

    @Override
    public boolean isObserved() {
        return promise.getNumberOfDependents() > 0;
    }

    /** Completes the promise inside the decorator, so that its dependent stages have the task's context. */
    @Override
    T call(Callable<T> body, @Nullable RunObserver observer) throws Exception {
        if (!(DeadlineCallable.withoutLimits(body) instanceof DecoratedCallable<T> decorated)) {
            return body.call();
        }
        Thread runner = Thread.currentThread();
        AtomicBoolean settled = new AtomicBoolean();
        decorated.followWith((result, failure) -> {
            if (Thread.currentThread() == runner && !settled.getAndSet(true)) {
                settle(body, result, failure, observer);
            }
        });
        try {
            return body.call();
        } catch (Throwable thrown) {
            if (settled.get()
                    && !decorated.isFailureOfWork(thrown)) { // The decorator's own, which no future can take now.
                Log.uncaught(null, thrown);
            }
            throw thrown;
        }
    }

    private final class Promise extends CompletableFuture<T> {

        /** Set while a caller completes the promise with a value of its own, which cancelling must not replace. */
        private volatile boolean overruled;

        @SuppressWarnings("UnusedVariable")
        private boolean touched;

        void follow() {
            Throwable failure = failure();
            if (failure != null) {
                // Wrapped as CompletableFuture.supplyAsync does, so that handlers see the same thing.
                super.completeExceptionally(
                        failure instanceof CompletionException ? failure : new CompletionException(failure));
            } else if (!CompletableTask.this.isCancelled()) {
                super.complete(result());
            } else if (!overruled) {
                super.cancel(false);
            }
        }

        @Override
        public boolean cancel(boolean mayInterruptIfRunning) {
            if (!CompletableTask.this.cancel(mayInterruptIfRunning) && !overruled) {
                // The task ended first. Its outcome may be a moment away, and this must not return before it is in.
                awaitPublication();
                follow();
            }
            return super.cancel(mayInterruptIfRunning);
        }

        @Override
        public boolean complete(T value) {
            overrule();
            return super.complete(value);
        }

        @Override
        public boolean completeExceptionally(Throwable failure) {
            requireNonNull(failure);
            overrule();
            return super.completeExceptionally(failure);
        }

        /** Nobody wants the task's result any more, as after {@code orTimeout}, so it need not start. */
        private void overrule() {
            StackSpace.check();
            overruled = true;
            cancelIfWaiting();
        }

        @Override
        public T get() throws InterruptedException, ExecutionException {
            spinUnlessDone();
            return super.get();
        }

        @Override
        public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
            followIfHeldUp();
            return super.get(timeout, unit);
        }

        @Override
        public T join() {
            spinUnlessDone();
            return super.join();
        }

        private void spinUnlessDone() {
            if (!isDone()) {
                spinUntil(() -> isDone() ? this : null);
                followIfHeldUp();
            }
        }

        /** The thread that ended the task may be in another task's callback, which may be this very caller. */
        private void followIfHeldUp() {
            if (!isDone() && (CompletableTask.this.isCancelled() || failure() != null)) {
                follow();
            }
        }
    }
}

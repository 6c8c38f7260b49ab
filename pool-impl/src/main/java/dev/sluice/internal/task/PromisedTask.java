package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** A task whose caller holds a {@code CompletableFuture}. Whichever of the two ends first ends the other. */
public final class PromisedTask<T extends @Nullable Object> extends TaskFuture<T> {

    private final Promise promise = new Promise();

    public PromisedTask(Callable<T> work, FutureHost host) {
        super(work, host);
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
    protected void finish(@Nullable Referee watching) {
        if (watching != null) {
            watching.callbacksFollow(); // Always: a dependent stage can be added up to the last moment.
        }
        promise.follow();
        super.finish(watching);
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
            } else if (!PromisedTask.this.isCancelled()) {
                super.complete(result());
            } else if (!overruled) {
                super.cancel(false);
            }
        }

        @Override
        public boolean cancel(boolean mayInterruptIfRunning) {
            if (!PromisedTask.this.cancel(mayInterruptIfRunning) && !overruled) {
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
            overruled = true;
            cancelIfWaiting();
        }

        @Override
        public T get() throws InterruptedException, ExecutionException {
            spinUnlessDone();
            return super.get();
        }

        @Override
        public T join() {
            spinUnlessDone();
            return super.join();
        }

        private void spinUnlessDone() {
            if (!isDone()) {
                spinUntil(() -> isDone() ? this : null);
            }
        }
    }
}

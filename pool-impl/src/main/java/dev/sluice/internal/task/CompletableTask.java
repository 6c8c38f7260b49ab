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
@SuppressWarnings({"FieldCanBeFinal", "this-escape"}) // See AbstractWaitableFuture.owner.
public sealed class CompletableTask<T extends @Nullable Object> extends TaskFuture<T> permits ComposedTask {

    /** The owner of such a task. */
    public interface Owner extends FutureOwner {
        /** Repeats {@link #tryComplete}, which has failed for lack of memory, until it succeeds. */
        void completeLater(CompletableTask<?> task);
    }

    private Completable completable = new Completable();

    /** The link in {@link PendingCompletions}, under its lock. */
    @Nullable
    CompletableTask<?> nextPending;

    public CompletableTask(Callable<T> work, Owner owner) {
        super(work, owner);
    }

    public CompletableFuture<T> completable() {
        return completable;
    }

    @Override
    protected void prefetch() {
        super.prefetch();
        if (completable != null) { // The caller found this task by a racy read.
            completable.touched = true;
        }
    }

    @Override
    protected void onDone(@Nullable EndObserver observer) {
        if (observer != null) {
            observer.beforeCallbacks(); // Always: a dependent stage can be added up to the last moment.
        }
        if (tryComplete() != null) {
            ((Owner) owner()).completeLater(this);
        }
        super.onDone(observer);
    }

    /** Gives the {@code CompletableFuture} this task's outcome. Returns the error, if there is no memory for that. */
    public @Nullable Error tryComplete() {
        try {
            completable.copyOutcome();
            return null;
        } catch (Error noMemory) {
            return noMemory;
        }
    }

    @Override
    public boolean isObserved() {
        return completable.getNumberOfDependents() > 0;
    }

    /** Ends the task inside its decorator, so that dependent stages run in the task's context. */
    @Override
    T call(Callable<T> body, @Nullable RunObserver observer) throws Exception {
        if (!(DeadlineCallable.withoutDeadlines(body) instanceof DecoratedCallable<T> decorated)) {
            return body.call();
        }
        Thread runner = Thread.currentThread();
        AtomicBoolean finished = new AtomicBoolean();
        decorated.afterWork((result, failure) -> {
            if (Thread.currentThread() == runner && !finished.getAndSet(true)) {
                finishRun(body, result, failure, observer);
            }
        });
        try {
            return body.call();
        } catch (Throwable thrown) {
            if (finished.get() && !decorated.isFailureOfWork(thrown)) {
                Log.uncaught(null, thrown); // The decorator threw it, after the future had ended.
            }
            throw thrown;
        }
    }

    private final class Completable extends CompletableFuture<T> {

        /** Set before a caller supplies an outcome of its own, which the task's cancellation must not replace. */
        private volatile boolean completedByCaller;

        @SuppressWarnings("UnusedVariable")
        private boolean touched;

        void copyOutcome() {
            Throwable failure = failure();
            if (failure != null) {
                // Wrapped as CompletableFuture.supplyAsync does, so that handlers see the same thing.
                super.completeExceptionally(
                        failure instanceof CompletionException ? failure : new CompletionException(failure));
            } else if (!CompletableTask.this.isCancelled()) {
                super.complete(result());
            } else if (!completedByCaller) {
                super.cancel(false);
            }
        }

        @Override
        public boolean cancel(boolean mayInterruptIfRunning) {
            if (!CompletableTask.this.cancel(mayInterruptIfRunning) && !completedByCaller) {
                // The task ended first. Its outcome may not be published yet, and this must be done on return.
                awaitPublication();
                copyOutcome();
            }
            return super.cancel(mayInterruptIfRunning);
        }

        @Override
        public boolean complete(T value) {
            beforeCallerCompletes();
            return super.complete(value);
        }

        @Override
        public boolean completeExceptionally(Throwable failure) {
            requireNonNull(failure);
            beforeCallerCompletes();
            return super.completeExceptionally(failure);
        }

        /** Nobody wants the task's result any more, as after {@code orTimeout}, so it need not start. */
        private void beforeCallerCompletes() {
            StackSpace.check();
            completedByCaller = true;
            cancelIfWaiting();
        }

        @Override
        public T get() throws InterruptedException, ExecutionException {
            spinUnlessDone();
            return super.get();
        }

        @Override
        public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
            copyOutcomeIfDeferred();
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
                copyOutcomeIfDeferred();
            }
        }

        /** The thread that ended the task may have deferred the completion behind the callback that calls this. */
        private void copyOutcomeIfDeferred() {
            if (!isDone() && (CompletableTask.this.isCancelled() || failure() != null)) {
                copyOutcome();
            }
        }
    }
}

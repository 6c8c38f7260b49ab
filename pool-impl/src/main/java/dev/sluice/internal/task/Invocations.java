package dev.sluice.internal.task;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.sluice.internal.util.Platform;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code invokeAll} and {@code invokeAny}, queueing only futures that the pool can end if it discards them. */
public record Invocations(Executor executor, Platform platform) {

    public <T extends @Nullable Object> List<Future<T>> all(
            Collection<? extends Callable<T>> tasks, Function<Callable<T>, TaskFuture<T>> newFuture, long nanos)
            throws InterruptedException {
        long start = platform.startOfWait(nanos);
        List<Callable<T>> all = new ArrayList<>(tasks);
        all.forEach(task -> requireNonNull(task, "task")); // Before any has started.
        List<TaskFuture<T>> futures = new ArrayList<>(all.size());
        boolean allDone = false;
        try {
            boolean inTime = true;
            for (int i = 0; i < all.size(); i++) {
                // Workers start on the first while the rest are made. But a queue limit counts from this call, and a
                // submit may block, so futures that have one are all made first.
                while (futures.size() == i
                        || (i == 0 && futures.size() < all.size() && hasQueueLimit(futures.get(0)))) {
                    futures.add(newFuture.apply(all.get(futures.size())));
                }
                TaskFuture<T> future = futures.get(i);
                inTime = inTime && platform.remaining(start, nanos) > 0;
                if (inTime && !future.isDone()) { // It is done if its decorator threw.
                    executor.execute(future);
                }
            }
            allDone = inTime && awaitAll(futures, start, nanos);
            return new ArrayList<>(futures);
        } finally {
            if (!allDone) {
                cancelAll(futures);
            }
        }
    }

    private static boolean hasQueueLimit(TaskFuture<?> future) {
        return future.nanosUntilExpiry() != Platform.FOREVER;
    }

    /** Last first: that one tends to finish last, so the caller parks once. */
    private boolean awaitAll(List<? extends TaskFuture<?>> futures, long start, long nanos)
            throws InterruptedException {
        for (int i = futures.size() - 1; i >= 0; i--) {
            TaskFuture<?> future = futures.get(i);
            if (!future.isDone() && !future.await(platform.remaining(start, nanos))) {
                return false;
            }
        }
        return true;
    }

    public <T extends @Nullable Object> T any(
            Collection<? extends Callable<T>> tasks, Function<Callable<T>, RunnableFuture<T>> newFuture, long nanos)
            throws InterruptedException, ExecutionException, TimeoutException {
        checkArgument(!tasks.isEmpty(), "tasks is empty, but invokeAny needs at least one task");
        long start = platform.startOfWait(nanos);
        EndedFutures<T> ended = new EndedFutures<>();
        List<Future<T>> futures = new ArrayList<>(tasks.size());
        Iterator<? extends Callable<T>> unsubmitted = tasks.iterator();
        ExecutionException lastFailure = null;
        try {
            for (int failures = 0; failures < futures.size() || unsubmitted.hasNext(); failures++) {
                // One at a time: an early result, as under caller-runs, saves submitting the rest.
                while (ended.isEmpty() && unsubmitted.hasNext()) {
                    RunnableFuture<T> future = newFuture.apply(requireNonNull(unsubmitted.next(), "task"));
                    futures.add(future);
                    submitCandidate(future, ended);
                }
                Future<T> next = ended.poll(platform.remaining(start, nanos));
                if (next == null) {
                    throw new TimeoutException("no task succeeded in time");
                }
                try {
                    return next.get();
                } catch (ExecutionException e) {
                    lastFailure = e;
                } catch (CancellationException e) {
                    lastFailure = lastFailure == null ? new ExecutionException(e) : lastFailure;
                }
            }
            throw requireNonNull(lastFailure);
        } finally {
            cancelAll(futures);
        }
    }

    public <T extends @Nullable Object> T any(
            Collection<? extends Callable<T>> tasks, Function<Callable<T>, RunnableFuture<T>> newFuture)
            throws InterruptedException, ExecutionException {
        try {
            return any(tasks, newFuture, Platform.FOREVER);
        } catch (TimeoutException e) {
            throw new AssertionError("a wait with no limit timed out", e);
        }
    }

    private <T extends @Nullable Object> void submitCandidate(RunnableFuture<T> future, EndedFutures<T> ended) {
        // A subclass's newTaskFor may make any kind of future, so that goes inside one of ours.
        PoolFuture<?> queued =
                future instanceof PoolFuture<T> own ? own : new TrackedFutureTask<>(Callables.of(future, true));
        queued.whenDone(ended.adderOf(future));
        if (!queued.isDone()) {
            executor.execute(queued);
        }
    }

    /** The queued tasks are cancelled first, or an interrupted worker would start one of them. */
    private static void cancelAll(List<? extends Future<?>> futures) {
        for (Future<?> future : futures) {
            if (future instanceof TaskFuture<?> own) {
                own.cancelIfWaiting();
            }
        }
        futures.forEach(future -> future.cancel(true));
    }
}

package dev.sluice;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Completions;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.Lane;
import dev.sluice.api.TaskGroup;
import dev.sluice.api.internal.LaneSettingsImpl;
import dev.sluice.internal.batch.CompletionQueue;
import dev.sluice.internal.batch.OrderedResults;
import dev.sluice.internal.batch.TaskGroupImpl;
import dev.sluice.internal.submit.Submitter;
import dev.sluice.internal.task.Callables;
import dev.sluice.internal.task.Invocations;
import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.StackSpace;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The methods of a {@link Lane} that submit or cancel tasks, written once for pools and for lanes. */
interface LaneMethods extends Lane {

    Submitter submitter();

    @Override
    default void execute(Runnable task) {
        submitter().execute(task);
    }

    @Override
    default <T extends @Nullable Object> ListenableFuture<T> submit(Callable<T> task) {
        return submitter().submit(task, Deadlines.none());
    }

    @Override
    default ListenableFuture<?> submit(Runnable task) {
        return this.<@Nullable Void>submit(task, null);
    }

    @Override
    default <T extends @Nullable Object> ListenableFuture<T> submit(Runnable task, T result) {
        return submit(Callables.of(task, result));
    }

    @Override
    default <T extends @Nullable Object> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
            throws InterruptedException {
        return invokeAll(tasks, Platform.FOREVER, NANOSECONDS);
    }

    @Override
    default <T extends @Nullable Object> List<Future<T>> invokeAll(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit) throws InterruptedException {
        return invocations().all(tasks, submitter()::newFuture, unit.toNanos(timeout));
    }

    @Override
    default <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
            throws InterruptedException, ExecutionException {
        return invocations().any(tasks, submitter()::newFuture);
    }

    @Override
    default <T extends @Nullable Object> T invokeAny(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return invocations().any(tasks, submitter()::newFuture, unit.toNanos(timeout));
    }

    private Invocations invocations() {
        return new Invocations(this, submitter().target().platform());
    }

    static long cancelQueued(
            Predicate<Object> filter, BiConsumer<Predicate<Runnable>, Function<Runnable, Ending>> removeIf) {
        StackSpace.check();
        AtomicLong cancelled = new AtomicLong();
        removeIf.accept(QueuedTasks.cancellable(filter), task -> {
            QueuedTasks.cancel(task);
            cancelled.incrementAndGet();
            return Ending.CANCELLED;
        });
        return cancelled.get();
    }

    @Override
    default boolean tryExecute(Runnable task) {
        return submitter().tryExecute(task);
    }

    @Override
    default <T extends @Nullable Object> CompletableFuture<T> supplyAsync(Supplier<T> task) {
        return submitter().submitCompletable(Callables.of(task), Deadlines.none());
    }

    @Override
    default CompletableFuture<@Nullable Void> runAsync(Runnable task) {
        return submitter()
                .<@Nullable Void>submitCompletable(Callables.<@Nullable Void>of(task, null), Deadlines.none());
    }

    @Override
    default <T extends @Nullable Object> ListenableFuture<T> submitWithin(Deadlines deadlines, Callable<T> task) {
        return submitter().submit(task, ConfigChecks.checkDeadlines(deadlines));
    }

    @Override
    default <T extends @Nullable Object> CompletableFuture<T> supplyWithin(Deadlines deadlines, Supplier<T> task) {
        return submitter().submitCompletable(Callables.of(task), ConfigChecks.checkDeadlines(deadlines));
    }

    @Override
    default <T extends @Nullable Object> CompletableFuture<T> composeAsync(
            Supplier<? extends CompletionStage<T>> task) {
        return composeWithin(Deadlines.none(), task);
    }

    @Override
    default <T extends @Nullable Object> CompletableFuture<T> composeWithin(
            Deadlines deadlines, Supplier<? extends CompletionStage<T>> task) {
        checkState(
                submitter().target().context().overlay() instanceof LaneSettingsImpl,
                "\"%s\" limits its threads, and so cannot limit tasks that hold none. Open a lane, and call this there.",
                name());
        return submitter().submitComposed(task, ConfigChecks.checkDeadlines(deadlines));
    }

    @Override
    default TaskGroup group(int inFlight) {
        return new TaskGroupImpl(submitter(), inFlight);
    }

    @Override
    default <T extends @Nullable Object, R extends @Nullable Object> Stream<R> map(
            Iterable<? extends T> inputs, int inFlight, Mapper<T, R> function) {
        return OrderedResults.stream(group(inFlight), inputs, inFlight, function);
    }

    @Override
    default Completions completions(int capacity, Runnable wakeUp) {
        return new CompletionQueue(submitter(), capacity, wakeUp);
    }
}

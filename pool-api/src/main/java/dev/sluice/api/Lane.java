package dev.sluice.api;

import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.ListeningExecutorService;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An executor that runs its tasks on a pool's threads, with its own limits, reject handler and counts. Every task has
 * exactly one {@link Ending}, and every future ends.
 *
 * <p>{@link Pool#lane} and {@link Pool#priority} give lanes that share a pool's threads; shutting one of those down
 * leaves the pool and its other lanes running. A pool is itself a lane. This interface is not meant to be
 * implemented elsewhere, and may gain methods.
 */
public interface Lane extends Monitored, ListeningExecutorService, AutoCloseable {

    /**
     * Accepts {@code task} if that can be done now, without consulting the reject handler.
     *
     * @return false if the task was rejected, and so will never run
     */
    boolean tryExecute(Runnable task);

    /**
     * Like {@link CompletableFuture#supplyAsync(Supplier, java.util.concurrent.Executor)}, but tied to its task: the
     * future is cancelled if the pool discards the task, and {@code cancel} takes the task out of the queue or, if asked
     * to, interrupts it.
     *
     * @throws RejectedExecutionException if the task is rejected
     */
    <T extends @Nullable Object> CompletableFuture<T> supplyAsync(Supplier<T> task);

    /** Like {@link #supplyAsync(Supplier)}, for a task with no result. */
    CompletableFuture<@Nullable Void> runAsync(Runnable task);

    /** Submits a task with limits of its own. Where {@code deadlines} sets none, the pool's applies. */
    <T extends @Nullable Object> ListenableFuture<T> submitWithin(Deadlines deadlines, Callable<T> task);

    /** Like {@link #submitWithin}, with the future of {@link #supplyAsync(Supplier)}. */
    <T extends @Nullable Object> CompletableFuture<T> supplyWithin(Deadlines deadlines, Supplier<T> task);

    /**
     * Runs a task that returns a stage. The task counts as running until that stage ends, but holds no thread meanwhile.
     * So the lane's {@code threads} bounds the stages in flight, and may be far above the pool's. A cancel, a run limit or
     * {@code shutdownNow} cancels the stage.
     *
     * <pre>{@code lane.composeAsync(() -> client.sendAsync(request, BodyHandlers.ofString()));}</pre>
     *
     * @throws IllegalStateException on a pool itself or a lane of priority, whose limit is one of threads
     */
    <T extends @Nullable Object> CompletableFuture<T> composeAsync(Supplier<? extends CompletionStage<T>> task);

    /** Like {@link #composeAsync}, with limits of its own as in {@link #submitWithin}. */
    <T extends @Nullable Object> CompletableFuture<T> composeWithin(
            Deadlines deadlines, Supplier<? extends CompletionStage<T>> task);

    /**
     * Removes the queued tasks that match, cancels their futures, and returns how many. On a pool this covers its
     * lanes. Timers that are periodic or not yet due are left, and so is a {@code Future} that Sluice did not make,
     * since discarding that could leave a caller waiting for ever.
     *
     * @param filter given each {@code Runnable}, {@code Callable} or {@code Supplier} as it was submitted
     */
    long cancelQueued(Predicate<Object> filter);

    /**
     * Changes any number of settings in one step, as {@link Pool#reconfigure} does. A lane has {@code threads}, {@code
     * queueCapacity}, {@code adaptive}, {@code maxWait} and {@code onReject} of its own.
     *
     * @throws IllegalArgumentException if the result is not valid, or any other setting differs; nothing has then changed
     * @throws IllegalStateException for a lane of priority, which has its pool's settings
     */
    void reconfigure(Consumer<PoolConfig.Builder> change);

    /** Opens a batch of tasks that run here, of which at most {@code inFlight} are unfinished at once. */
    TaskGroup group(int inFlight);

    /**
     * Applies {@code function} to each input, as a task here, and gives the results in the order of the inputs. It reads
     * inputs only as the stream is used, and holds at most {@code inFlight} tasks and results.
     *
     * <p>The first failure cancels the other tasks. Once they have exited, the stream throws a {@link
     * java.util.concurrent.CompletionException} with that cause. Close a stream that you may not read to its end, which
     * cancels its tasks and waits for them to exit.
     */
    <T extends @Nullable Object, R extends @Nullable Object> Stream<R> map(
            Iterable<? extends T> inputs, int inFlight, Mapper<T, R> function);

    /**
     * A function that may throw anything.
     *
     * @param <T> its input
     * @param <R> its result
     */
    @FunctionalInterface
    interface Mapper<T extends @Nullable Object, R extends @Nullable Object> {

        /** Makes the result for one input. */
        R apply(T input) throws Exception;
    }

    /**
     * Opens a way for an event loop to run blocking work here, and to handle the results on its own thread.
     *
     * @param capacity the most tasks that may be posted and not yet handled
     * @param wakeUp called once for each batch of results, on any thread; such as {@code selector::wakeup}
     */
    Completions completions(int capacity, Runnable wakeUp);

    /**
     * Interrupts the running tasks and hands back the queued ones.
     *
     * <p>A queued future that Sluice made is cancelled, so that nobody waits on it, and the list holds a fresh {@link
     * java.util.concurrent.RunnableFuture} of its work. Any other task is in the list as it was submitted.
     */
    @Override
    List<Runnable> shutdownNow();

    /**
     * Shuts down and waits for the accepted tasks to finish. If the wait is interrupted, it stops them and cancels the
     * queued futures. Called from one of its own tasks, it shuts down and does not wait.
     */
    @Override
    void close();
}

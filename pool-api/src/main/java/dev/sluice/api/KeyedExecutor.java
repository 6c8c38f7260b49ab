package dev.sluice.api;

import com.google.common.util.concurrent.ListenableFuture;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the tasks of one key one at a time, in the order that they were accepted, and different keys in parallel. With
 * {@link KeyedSettings#threadsPerKey}, it is a bulkhead in which each key runs up to that many.
 *
 * <p>Keys are compared by {@code equals}, and must not change while an equal key has tasks. Null and arrays are not
 * accepted. A key's {@code hashCode} and {@code equals} run only on the thread that passes it in, with no lock held. Each
 * task sees all that the one before it did. A key with no task holds no memory, unless it is halted.
 *
 * <p>This interface is not meant to be implemented elsewhere, and may gain methods.
 *
 * @param <K> the type of the keys
 */
public interface KeyedExecutor<K> extends Monitored, AutoCloseable {

    /** Runs {@code task} after the tasks that {@code key} has already. */
    void execute(K key, Runnable task);

    /** Like {@link #execute}, but returns false in place of consulting the reject handler. It never blocks. */
    boolean tryExecute(K key, Runnable task);

    /** Like {@link #execute}, with a future. */
    <T extends @Nullable Object> ListenableFuture<T> submit(K key, Callable<T> task);

    /** Like {@link #execute}, with a future whose result is null. */
    ListenableFuture<?> submit(K key, Runnable task);

    /** Like {@link #execute}, with a future whose result is {@code result}. */
    <T extends @Nullable Object> ListenableFuture<T> submit(K key, Runnable task, T result);

    /** Like {@link #execute}, with the future of {@link Lane#supplyAsync}. */
    <T extends @Nullable Object> CompletableFuture<T> supplyAsync(K key, Supplier<T> task);

    /** Like {@link #supplyAsync}, for a task with no result. */
    CompletableFuture<@Nullable Void> runAsync(K key, Runnable task);

    /**
     * Submits a task with limits of its own. If {@code deadlines} has no run limit, the pool's applies. The pool's queue
     * limit never applies to a keyed task.
     *
     * <p>A task that passes its queue limit never runs, and the later tasks of its key go on. That does not halt the key
     * under {@link AfterFailure#HALT}, and the limit keeps running while the key is halted. A task that passes its run
     * limit has failed, and does halt it.
     */
    <T extends @Nullable Object> ListenableFuture<T> submitWithin(K key, Deadlines deadlines, Callable<T> task);

    /** Like {@link #submitWithin}, with the future of {@link Lane#supplyAsync}. */
    <T extends @Nullable Object> CompletableFuture<T> supplyWithin(K key, Deadlines deadlines, Supplier<T> task);

    /** Like {@link Lane#composeAsync}. The key's next task starts only once the stage has ended. */
    <T extends @Nullable Object> CompletableFuture<T> composeAsync(K key, Supplier<? extends CompletionStage<T>> task);

    /** Like {@link #composeAsync}, with limits of its own as in {@link #submitWithin}. */
    <T extends @Nullable Object> CompletableFuture<T> composeWithin(
            K key, Deadlines deadlines, Supplier<? extends CompletionStage<T>> task);

    /**
     * Like {@link Lane#cancelQueued}, for the tasks of all keys. It goes from each key's newest task to its oldest, so
     * cancelling all of them leaves no gap among those that ran. A halted key stays halted.
     */
    long cancelQueued(Predicate<Object> filter);

    /**
     * Changes any number of settings in one step. Tasks that are running or waiting go on.
     *
     * @param change given the current settings to edit; called again if another change gets in first
     * @throws IllegalArgumentException for a change of {@code capacityPerKey}, {@code oldestFirst} or {@code
     *     afterFailure}, which are fixed; or to give it a {@code threadsPerKey} if it was opened with none
     */
    void reconfigure(Consumer<KeyedSettings> change);

    /** How many tasks have been accepted and have not finished. */
    long pending();

    /** How many tasks of {@code key} have been accepted and have not finished. */
    int pending(K key);

    /** The keys that have stopped after a failure, under {@link AfterFailure#HALT}. They still accept tasks. */
    Set<K> haltedKeys();

    /**
     * Lets a halted key go on with its next task. Returns false if it was not halted.
     *
     * @throws java.util.concurrent.RejectedExecutionException if the pool has no thread and cannot start one; the key
     *     stays halted
     */
    boolean resume(K key);

    /**
     * Runs a halted key's failed task again, ahead of its other tasks, whatever the capacity. If that succeeds the key
     * goes on. If it fails, or is cancelled or discarded, the key halts again.
     *
     * @return the future of the new run; empty if the key was not halted
     */
    Optional<CompletableFuture<?>> retry(K key);

    /** Accepts no more tasks. Those of a halted key can never run now, so they are discarded, and that is logged. */
    void shutdown();

    /** See {@link Lane#shutdownNow()}. The list has each key's last tasks, in their order and with no gap. */
    List<Runnable> shutdownNow();

    /** Whether this executor or its pool has been shut down. */
    boolean isShutdown();

    /** Whether it has been shut down and every task has ended. */
    boolean isTerminated();

    /** Waits until it has been shut down and every task has ended. Returns false if the time ran out first. */
    boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException;

    /** See {@link #awaitTermination(long, TimeUnit)}. */
    default boolean awaitTermination(Duration timeout) throws InterruptedException {
        return awaitTermination(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
    }

    /** See {@link Lane#close()}. The pool goes on running. */
    @Override
    void close();
}

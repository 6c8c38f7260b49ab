package dev.sluice.api;

import com.google.common.util.concurrent.ListenableFuture;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the tasks of one key one at a time, in the order that they were accepted, and other keys beside them.
 *
 * <p>Keys are compared by {@code equals}, and must not change while an equal key has tasks. Arrays are refused. A key's
 * {@code hashCode} and {@code equals} run only on the thread that passes it in, with no lock held. Each task sees all that
 * the one before it did. A key with no task holds no memory, unless it is halted.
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

    /** Like {@link #execute}, with the future of {@link Lane#supplyAsync}. */
    <T extends @Nullable Object> CompletableFuture<T> supplyAsync(K key, Supplier<T> task);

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

    /** Accepts no more tasks. Those of a halted key can never run now, so they are discarded, and that is logged. */
    void shutdown();

    /** See {@link Lane#shutdownNow()}. The list has each key's last tasks, in their order and with no gap. */
    List<Runnable> shutdownNow();

    /** Waits until it has been shut down and every task has ended. Returns false if the time ran out first. */
    boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException;

    /** See {@link Lane#close()}. The pool goes on running. */
    @Override
    void close();
}

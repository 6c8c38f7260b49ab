package dev.sluice.api;

import com.google.common.util.concurrent.ListeningExecutorService;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A thread pool in which every task has exactly one {@link Ending} and every future ends.
 *
 * <p>Get one from {@code Sluice.builder(name)}. Each is also a {@link java.util.concurrent.ThreadPoolExecutor}, for
 * libraries that test for that type. This interface is not meant to be implemented elsewhere, and may gain methods.
 */
public interface Pool extends ListeningExecutorService, AutoCloseable {

    /** The name that this pool goes by in messages and meters. */
    String name();

    /** Where this pool is in its life. */
    PoolState state();

    /** The settings in force. */
    PoolConfig config();

    /**
     * Changes any number of settings in one step. No running task is interrupted and no queued task is dropped.
     *
     * <pre>{@code pool.reconfigure(settings -> settings.threads(40).queueCapacity(500));}</pre>
     *
     * @param change given the current settings to edit; called again if another change gets in first
     * @throws IllegalArgumentException if the result is not valid, in which case nothing has changed
     */
    void reconfigure(Consumer<PoolConfig.Builder> change);

    /** The pool's counts: exact when it is at rest, and read without holding up any submitter or worker. */
    PoolStats stats();

    /** Starts telling {@code listener} what the pool does. */
    void addListener(PoolListener listener);

    /** Stops telling {@code listener}. Calls that are under way may still finish. */
    void removeListener(PoolListener listener);

    /**
     * Accepts {@code task} if the pool can do so now, without consulting the reject handler.
     *
     * @return false if the task was refused, and so will never run
     */
    boolean tryExecute(Runnable task);

    /**
     * Like {@link CompletableFuture#supplyAsync(Supplier, java.util.concurrent.Executor)}, but tied to its task: the
     * future is cancelled if the pool drops the task, and {@code cancel} takes the task out of the queue or, if asked
     * to, interrupts it.
     *
     * @throws RejectedExecutionException if the task is rejected
     */
    <T extends @Nullable Object> CompletableFuture<T> supplyAsync(Supplier<T> task);

    /** Like {@link #supplyAsync}, for a task with no result. */
    CompletableFuture<@Nullable Void> runAsync(Runnable task);

    /** Starts one idle core thread, and returns false if all of them are started already. */
    boolean prestartCoreThread();

    /** Starts every core thread that is missing, and returns how many that was. */
    int prestartAllCoreThreads();

    /**
     * Waits until no task is queued or running, without shutting down. That includes tasks that other tasks submit.
     *
     * @return false if the time ran out first
     * @throws IllegalStateException if called from one of this pool's tasks, which would wait for itself
     */
    boolean awaitIdle(long timeout, TimeUnit unit) throws InterruptedException;

    /** See {@link #awaitIdle(long, TimeUnit)}. */
    default boolean awaitIdle(Duration timeout) throws InterruptedException {
        return awaitIdle(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
    }

    /**
     * Stops the pool: interrupts the running tasks and hands back the queued ones.
     *
     * <p>A queued future of this pool is cancelled, so that nobody waits on it, and the list holds a fresh {@link
     * java.util.concurrent.RunnableFuture} of its work. Any other task is in the list as it was submitted.
     */
    @Override
    List<Runnable> shutdownNow();

    /**
     * Shuts down and waits for the accepted tasks to finish. If the wait is interrupted, the pool is stopped and its
     * queued futures are cancelled. Called from one of the pool's own tasks, it shuts down and does not wait.
     */
    @Override
    void close();
}

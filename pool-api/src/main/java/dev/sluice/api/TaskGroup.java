package dev.sluice.api;

import com.google.common.util.concurrent.ListenableFuture;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A batch of tasks on a shared pool, which fails as one. It is thread-safe, and keeps nothing of a task that has ended.
 *
 * <pre>{@code
 * try (TaskGroup batch = pool.group(64)) {
 *     for (Path file : files) {
 *         batch.fork(() -> upload(file));
 *     }
 *     batch.join();
 * }
 * }</pre>
 *
 * <p>The first task that throws, expires, or is discarded by the pool cancels the rest: queued ones are taken out, and
 * running ones interrupted. Its failure is the cause of the {@link ExecutionException} that the producer then gets.
 * An interrupt of a thread that waits in any of these methods cancels the group too.
 */
public interface TaskGroup extends AutoCloseable {

    /** Work that may throw anything. */
    @FunctionalInterface
    interface Task {
        /** Does the work. */
        void run() throws Exception;
    }

    /**
     * Starts {@code task}, first waiting until the group is below its bound. One of the group's own tasks does not
     * wait, which could deadlock: at the bound, or where the pool's reject handler would wait for room, it runs
     * {@code task} as a part of itself.
     *
     * @throws ExecutionException if a task has failed; this one is then not left to run
     * @throws CancellationException if the group has been cancelled
     * @throws RejectedExecutionException if the pool rejects this task; the others go on
     * @throws IllegalStateException if the group is closed
     */
    void fork(Task task) throws InterruptedException, ExecutionException;

    /**
     * Like {@link #fork}, for a task with a result. Its future is cancelled if the group fails or is cancelled first.
     * Cancelling the future fails the group.
     */
    <T extends @Nullable Object> ListenableFuture<T> submit(Callable<T> task)
            throws InterruptedException, ExecutionException;

    /**
     * Waits until every task has exited, interrupted ones included. More may be forked afterwards.
     *
     * @throws ExecutionException if a task has failed
     * @throws CancellationException if the group has been cancelled
     * @throws IllegalStateException if called from one of the group's tasks, which would wait for itself
     */
    void join() throws InterruptedException, ExecutionException;

    /**
     * Like {@link #join()}, with one limit for all of the tasks.
     *
     * @throws TimeoutException if the time ran out. The group has then been cancelled, and finished tasks keep their
     *     results.
     */
    void join(Duration limit) throws InterruptedException, ExecutionException, TimeoutException;

    /** Takes the queued tasks out and interrupts the running ones, without waiting for them. */
    void cancel();

    /**
     * Waits until every task has exited. An interrupt cancels the group; the wait goes on, and the flag is kept.
     *
     * @throws ExecutionException if a task has failed and no other method has said so
     * @throws CancellationException if an interrupt cancelled the group
     */
    @Override
    void close() throws ExecutionException;
}

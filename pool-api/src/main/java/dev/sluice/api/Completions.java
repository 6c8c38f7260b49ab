package dev.sluice.api;

import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Blocking work for an event loop. The loop posts a task with a handler; when results are ready it is woken, once for
 * the batch, and calls {@link #drain} to run their handlers on its own thread.
 *
 * <pre>{@code
 * Completions reads = pool.completions(1_024, selector::wakeup);
 * reads.post(() -> Files.readAllBytes(path), (bytes, failure) -> reply(client, bytes, failure));
 * // in the loop:
 * selector.select();
 * reads.drain();
 * }</pre>
 */
public interface Completions {

    /**
     * What the loop does with one outcome.
     *
     * @param <T> the type of the result
     */
    @FunctionalInterface
    interface Handler<T extends @Nullable Object> {
        /**
         * Called exactly once, after the task has exited or is sure never to start.
         *
         * @param failure null on success; else what the task threw, a {@link DeadlineException}, or a {@link
         *     CancellationException} if it was cancelled or the pool discarded it
         */
        void handle(@Nullable T result, @Nullable Throwable failure);
    }

    /**
     * Starts {@code task}. The future is for cancelling it. When the pool is full its reject handler decides, on this
     * thread, so a loop should not post to a pool that blocks or runs tasks in their caller.
     *
     * @throws RejectedExecutionException if the capacity is used up or the pool rejects the task; the handler is then
     *     never called
     */
    <T extends @Nullable Object> Future<T> post(Callable<T> task, Handler<? super T> handler);

    /**
     * Runs the handlers of the tasks that have ended, in the order that they did, and returns how many. What a handler
     * throws goes to this thread's uncaught-exception handler, and the others still run.
     */
    int drain();

    /** How many tasks have been posted and not yet taken up by {@link #drain}. */
    int pending();
}

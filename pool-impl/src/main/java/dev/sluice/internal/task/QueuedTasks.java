package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.Ending;
import dev.sluice.internal.agent.Agents;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Questions about a queued task, and the ways to end one that was removed before it started. */
public final class QueuedTasks {

    private QueuedTasks() {}

    /** The {@code Runnable} that was given to {@code execute}, before Sluice or an agent wrapped it. */
    public static Runnable original(Runnable queued) {
        return (Runnable) Wrapper.unwrap(queued, DecoratedRunnable.class);
    }

    public static boolean isCancelled(Runnable queued) {
        return original(queued) instanceof Future<?> future && future.isCancelled();
    }

    /** Whether discarding the task leaves nobody waiting. A future that Sluice did not make may hide another. */
    public static boolean isDiscardable(Runnable queued) {
        Runnable task = original(queued);
        return !(task instanceof Future<?>) || PoolFuture.of(task) != null;
    }

    /** The test for {@code cancelQueued}: the user's own, on the tasks that can be discarded. */
    public static Predicate<Runnable> cancellable(Predicate<Object> filter) {
        requireNonNull(filter, "filter is null. Use task -> true to cancel all.");
        return queued -> {
            Object task = Wrapper.unwrap(queued);
            boolean hasEnded = task instanceof Wrapper; // A future releases its task as it ends.
            return isDiscardable(queued) && !hasEnded && filter.test(task);
        };
    }

    /** Cancels the task, if it is any kind of future. */
    public static void cancel(Runnable queued) {
        end(queued, Future.class, null);
    }

    /** For a reject handler. As in the JDK's pool, a future that Sluice did not make stays pending. */
    public static void cancelDiscarded(Runnable queued) {
        end(queued, PoolFuture.class, null);
    }

    /** For a task that the user has removed. As in the JDK's pool, a {@code FutureTask} stays pending and can be run. */
    public static void cancelRemoved(Runnable queued) {
        end(queued, TaskFuture.class, null);
    }

    /** Fails a future whose task {@code cause} kept from running. One that Sluice did not make can only be cancelled. */
    public static void fail(Runnable queued, Throwable cause) {
        end(queued, Future.class, cause);
    }

    /** The one place that ends the future of a task that will not run, if that future is of the given kind. */
    private static void end(Runnable queued, Class<?> kind, @Nullable Throwable cause) {
        if (Agents.needForgetting()) {
            Agents.forget(Wrapper.unwrap(queued));
        }
        Runnable task = original(queued);
        if (!kind.isInstance(task)) {
            return;
        }
        PoolFuture<?> own = PoolFuture.of(task);
        if (own == null) {
            ((Future<?>) task).cancel(false);
        } else if (cause == null) {
            own.cancelUnqueued();
        } else {
            own.fail(cause);
        }
    }

    /** Adds to {@code unrun} what {@code shutdownNow} returns for this task, unless it has ended already. */
    public static Ending handBack(Runnable queued, List<Runnable> unrun) {
        try {
            Runnable back = queued instanceof TaskFuture<?> future ? future.handBack() : original(queued);
            if (back == null) {
                return ((TaskFuture<?>) queued).externalEnding();
            }
            unrun.add(back);
            return Ending.HANDED_BACK;
        } catch (Error noMemory) { // Nobody will get the task, so nobody must be left waiting for it.
            cancel(queued);
            throw noMemory;
        }
    }
}

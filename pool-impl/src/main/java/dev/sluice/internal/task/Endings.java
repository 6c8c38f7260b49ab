package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.Ending;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Predicate;

/** The ways to end a task that has been taken out of a queue before it started. */
public final class Endings {

    private Endings() {}

    /** Adds to {@code unrun} what {@code shutdownNow} returns for this task, unless it has been cancelled. */
    public static Ending handBack(Runnable queued, List<Runnable> unrun) {
        try {
            Runnable back =
                    queued instanceof TaskFuture<?> future ? future.handBack() : DecoratedRunnable.original(queued);
            if (back == null) {
                return ((TaskFuture<?>) queued).endingElsewhere();
            }
            unrun.add(back);
            return Ending.HANDED_BACK;
        } catch (Error noMemory) { // Nobody will get the task, so nobody must be left waiting for it.
            abandon(queued);
            throw noMemory;
        }
    }

    /** The test for {@code cancelQueued}: the user's own, on tasks that can be dropped. */
    public static Predicate<Runnable> cancellable(Predicate<Object> filter) {
        requireNonNull(filter, "filter is null. Use task -> true to cancel all.");
        return queued -> {
            Object task = Wrapper.unwrap(queued);
            return isDroppable(queued) && !(task instanceof Wrapper) && filter.test(task); // A wrapper has just ended.
        };
    }

    /** Cancels the task, if it is any kind of future. */
    public static void abandon(Runnable queued) {
        Agents.forget(queued);
        Runnable task = DecoratedRunnable.original(queued);
        if (task instanceof OwnFuture<?> own) {
            own.drop();
        } else if (task instanceof Future<?> foreign) {
            foreign.cancel(false);
        }
    }

    /** Whether nobody can be left waiting if the task is dropped. A foreign future may be a wrapper around another. */
    public static boolean isDroppable(Runnable queued) {
        Runnable task = DecoratedRunnable.original(queued);
        return !(task instanceof Future<?>) || OwnFuture.of(task) != null;
    }
}

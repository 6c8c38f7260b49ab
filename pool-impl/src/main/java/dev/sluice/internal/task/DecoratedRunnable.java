package dev.sluice.internal.task;

import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** What is queued in place of a plain {@code Runnable} when the pool has a decorator or a run deadline. */
public final class DecoratedRunnable implements Runnable, Wrapper {

    private final Runnable task;
    private final Callable<@Nullable Void> work;

    public DecoratedRunnable(Runnable task, Callable<@Nullable Void> work) {
        this.task = task;
        this.work = work;
    }

    /** The {@code Runnable} that was given to {@code execute}, before Sluice or an agent wrapped it. */
    public static Runnable original(Runnable queued) {
        Object inside = queued instanceof DecoratedRunnable decorated ? decorated.task : Agents.unwrap(queued);
        return inside == queued ? queued : original((Runnable) inside);
    }

    @Override
    public void run() {
        try {
            work.call();
        } catch (Throwable thrown) {
            abandon(task, thrown);
            throw DecoratedWork.unchecked(thrown);
        }
    }

    /** Ends the future, if {@code queued} is one, of a task that {@code cause} kept from running. */
    public static void abandon(Runnable queued, Throwable cause) {
        Agents.forget(queued);
        Runnable task = original(queued);
        OwnFuture<?> own = OwnFuture.of(task);
        if (own != null) {
            own.fail(cause);
        } else if (task instanceof Future<?> foreign) {
            foreign.cancel(false);
        }
    }

    @Override
    public Object wrapped() {
        return task;
    }
}

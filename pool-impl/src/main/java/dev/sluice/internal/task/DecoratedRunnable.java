package dev.sluice.internal.task;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** What is queued in place of a plain {@code Runnable} when the pool has a decorator or a run deadline. */
@SuppressWarnings("FieldCanBeFinal") // See AbstractWaitableFuture.owner.
public final class DecoratedRunnable implements Runnable, Wrapper {

    private Runnable task;
    private Callable<@Nullable Void> work;

    public DecoratedRunnable(Runnable task, Callable<@Nullable Void> work) {
        this.task = task;
        this.work = work;
    }

    @Override
    public void run() {
        try {
            work.call();
        } catch (Throwable thrown) {
            QueuedTasks.fail(task, thrown);
            throw DecoratedCallable.unchecked(thrown);
        }
    }

    @Override
    public Object wrapped() {
        return task;
    }
}

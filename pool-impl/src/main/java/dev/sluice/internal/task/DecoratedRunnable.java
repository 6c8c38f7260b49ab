package dev.sluice.internal.task;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** What is queued in place of a plain {@code Runnable} when the pool has a decorator or a run deadline. */
@SuppressWarnings("FieldCanBeFinal") // See AbstractWaitableFuture.owner.
public final class DecoratedRunnable implements Runnable, Wrapper {

    /** Runs work under a run limit, on the alarm of {@code worker} if there is one. */
    public interface RunLimit {
        void run(Callable<@Nullable Void> work, @Nullable RunObserver worker) throws Exception;
    }

    private Runnable task;
    private Callable<@Nullable Void> work;
    private @Nullable RunLimit limit;
    private @Nullable RunObserver observer;

    public DecoratedRunnable(Runnable task, Callable<@Nullable Void> work, @Nullable RunLimit limit) {
        this.task = task;
        this.work = work;
        this.limit = limit;
    }

    /** Like {@link #run}, on the thread that {@code observer} observes. */
    public void runObserved(RunObserver observer) {
        this.observer = observer;
        run(); // Through the public method, which is where tracing agents restore their context.
    }

    @Override
    public void run() {
        RunObserver observer = this.observer;
        this.observer = null;
        try {
            if (limit == null) {
                work.call();
            } else {
                limit.run(work, observer != null && observer.observesCurrentThread() ? observer : null);
            }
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

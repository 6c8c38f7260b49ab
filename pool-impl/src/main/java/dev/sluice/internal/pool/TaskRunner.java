package dev.sluice.internal.pool;

import dev.sluice.api.Ending;
import dev.sluice.api.PoolListener;
import dev.sluice.internal.queue.Arrival;
import dev.sluice.internal.task.DecoratedRunnable;
import dev.sluice.internal.task.OwnFuture;
import dev.sluice.internal.task.Referee;
import dev.sluice.internal.wait.Platform;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs tasks on one thread, tells the listeners, and gives each task exactly one ending. */
final class TaskRunner implements Referee {

    private final Thread thread = Thread.currentThread();
    private final Listeners listeners;
    private final Platform platform;
    private final Arrival arrival;
    private final Consumer<Ending> scorer;
    private final Runnable beforeCallbacks;
    private boolean counted;
    private boolean timed;
    private long startedAt;

    TaskRunner(Manager manager, Arrival arrival, Consumer<Ending> scorer, Runnable beforeCallbacks) {
        this.beforeCallbacks = beforeCallbacks;
        this.listeners = manager.listeners();
        this.platform = manager.platform();
        this.arrival = arrival;
        this.scorer = scorer;
    }

    /** Returns what a plain task threw. A future keeps its failure to itself. */
    @Nullable
    Throwable run(Runnable task) {
        OwnFuture<?> future = OwnFuture.of(task);
        if (future == null) {
            return runPlain(task);
        }
        counted = false;
        future.runFor(this);
        if (!counted) {
            bodyEnded(task, null);
            // If it was not cancelled, somebody who holds the future has run it.
            scorer.accept(future.isCancelled() ? Ending.CANCELLED : Ending.COMPLETED);
        }
        return null;
    }

    private @Nullable Throwable runPlain(Runnable task) {
        Throwable failure = null;
        bodyStarts(task);
        try {
            task.run();
        } catch (Throwable thrown) {
            failure = thrown;
        }
        bodyEnded(task, failure);
        scorer.accept(failure == null ? Ending.COMPLETED : Ending.FAILED);
        return failure;
    }

    /** Ends a task that {@code cause} kept from running. */
    void fail(Runnable task, Throwable cause) {
        listeners.taskFailed(task, cause);
        scorer.accept(Ending.FAILED);
        callbacksFollow();
        DecoratedRunnable.abandon(task, cause);
    }

    @Override
    public boolean watchesCurrentThread() {
        return Thread.currentThread() == thread;
    }

    @Override
    public void bodyStarts(Object work) {
        if (listeners.isTiming()) {
            timed = true;
            startedAt = platform.nanoTime();
            long arrived = arrival.take();
            listeners.taskStarted(
                    work, arrived == Arrival.UNKNOWN ? PoolListener.UNKNOWN_WAIT : Math.max(0, startedAt - arrived));
        }
    }

    @Override
    public void bodyEnded(Object work, @Nullable Throwable failure) {
        if (timed) {
            timed = false;
            listeners.taskFinished(work, platform.nanoTime() - startedAt);
        }
        if (failure != null) {
            listeners.taskFailed(work, failure);
        }
    }

    @Override
    public void callbacksFollow() {
        beforeCallbacks.run();
    }

    @Override
    public void count(Ending ending) {
        counted = true;
        scorer.accept(ending);
    }
}

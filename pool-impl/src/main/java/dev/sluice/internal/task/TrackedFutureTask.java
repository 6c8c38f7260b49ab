package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.Ending;
import dev.sluice.internal.agent.Agents;
import dev.sluice.internal.util.Timestamps;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** The future of a {@code SluiceExecutor}: the JDK's own, which also tells the pool how its task ended. */
public final class TrackedFutureTask<T extends @Nullable Object> extends FutureTask<T>
        implements PoolFuture<T>, Wrapper {

    private @Nullable Callable<T> work;
    private @Nullable RunObserver observer;
    private @Nullable Runnable whenDone;

    public TrackedFutureTask(Callable<T> work) {
        super(Agents.needCarrying() ? new DecoratedCallable<T>(requireNonNull(work, "task"), Agents::carry) : work);
        this.work = work;
    }

    @Override
    public void runObserved(RunObserver observer) {
        if (!isDone()) {
            this.observer = observer;
            observer.beforeBody(this, Timestamps.UNKNOWN);
            run();
            this.observer = null;
        }
    }

    @Override
    protected void set(T result) {
        report(null);
        super.set(result);
    }

    @Override
    protected void setException(Throwable failure) {
        report(failure);
        super.setException(failure);
    }

    private void report(@Nullable Throwable failure) {
        RunObserver observer = this.observer;
        if (observer != null && observer.observesCurrentThread()) {
            boolean cancelled = isCancelled();
            observer.afterBody(this, cancelled ? null : failure);
            observer.recordEnding(cancelled ? Ending.CANCELLED : failure == null ? Ending.COMPLETED : Ending.FAILED);
        }
    }

    @Override
    public void fail(Throwable cause) {
        super.setException(cause);
    }

    @Override
    public void cancelUnqueued() {
        cancel(false);
    }

    @Override
    public void whenDone(Runnable action) {
        whenDone = action;
    }

    @Override
    protected void done() {
        work = null;
        if (whenDone != null) {
            whenDone.run();
        }
    }

    @Override
    public Object wrapped() {
        Object inside = work;
        return inside == null ? this : inside;
    }

    @Override
    public String toString() {
        return PoolFuture.describe(this);
    }
}

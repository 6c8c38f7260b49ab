package dev.sluice.internal.task;

import dev.sluice.api.Ending;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** The future of a {@code SluiceExecutor}: the JDK's own, which also tells the pool how its task ended. */
public final class TrackedFutureTask<T extends @Nullable Object> extends FutureTask<T>
        implements OwnFuture<T>, Wrapper {

    private @Nullable Callable<T> work;
    private @Nullable Referee referee;
    private @Nullable Runnable whenDone;

    public TrackedFutureTask(Callable<T> work) {
        super(Agents.carry(work));
        this.work = work;
    }

    @Override
    public void runFor(Referee watching) {
        if (!isDone()) {
            referee = watching;
            watching.bodyStarts(this);
            run();
            referee = null;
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
        Referee watching = referee;
        if (watching != null && watching.watchesCurrentThread()) {
            boolean cancelled = isCancelled();
            watching.bodyEnded(this, cancelled ? null : failure);
            watching.count(cancelled ? Ending.CANCELLED : failure == null ? Ending.COMPLETED : Ending.FAILED);
        }
    }

    @Override
    public void fail(Throwable cause) {
        super.setException(cause);
    }

    @Override
    public void drop() {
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
        return TaskFuture.describe(this);
    }
}

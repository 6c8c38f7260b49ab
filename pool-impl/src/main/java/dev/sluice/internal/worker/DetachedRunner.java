package dev.sluice.internal.worker;

import dev.sluice.api.Ending;
import dev.sluice.internal.executor.DetachedPlace;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.task.DetachedRun;
import dev.sluice.internal.util.Timestamps;
import org.jspecify.annotations.Nullable;

/** Does for a detached task what {@link TaskRunner} does after a task's body: tells the listeners, and records its ending. */
final class DetachedRunner implements DetachedRun {

    private final DetachedPlace place;
    private final ExecutorContext context;
    private final Runnable leaveWorker;
    private long startedAt;

    DetachedRunner(DetachedPlace place, long startedAt, Runnable leaveWorker) {
        this.place = place;
        this.startedAt = startedAt;
        this.leaveWorker = leaveWorker;
        context = place.context();
    }

    @Override
    public void begin() {
        leaveWorker.run();
        place.hold();
    }

    @Override
    public boolean isStopping() {
        return place.isStopping();
    }

    @Override
    public void afterBody(Object work, @Nullable Throwable failure) {
        place.beforeFinish();
        if (startedAt != Timestamps.UNKNOWN) {
            long ran = context.platform().nanoTime() - startedAt;
            startedAt = Timestamps.UNKNOWN;
            context.listeners().taskFinished(work, ran);
        }
        if (failure != null) {
            context.listeners().taskFailed(work, failure);
        }
    }

    @Override
    public void recordEnding(Ending ending) {
        context.counters().countDetachedEnding(ending);
        place.recordEnding(ending);
    }

    @Override
    public void beforeCallbacks() {}

    @Override
    public void end() {
        place.release();
    }
}

package dev.sluice.internal.schedule;

import com.google.common.math.LongMath;
import dev.sluice.api.AfterFailure;
import dev.sluice.internal.task.TaskFuture;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The future of a periodic task. Each run has a future of its own, so this one ends only by a cancel or a failure. */
final class PeriodicTask extends ScheduledTask<Boolean> {

    /** What each run calls, and how the runs follow each other. */
    record Series(Callable<Boolean> work, long period, boolean fixedRate, AfterFailure afterFailure) {}

    /** Null once this has ended. A stale read does no harm, since {@link #begin} checks the state. */
    private @Nullable Series series;

    private volatile @Nullable TaskFuture<?> currentRun;

    /** Breaks ties among overdue tasks. Guarded by the lock of {@link DueTasks}. */
    long overdueSequence;

    /** Its enqueue time as an overdue task. */
    long overdueSince;

    PeriodicTask(Series series, TaskScheduler scheduler, long time, boolean immediate) {
        super(series.work, scheduler, time, immediate);
        this.series = series;
    }

    @Nullable
    Series series() {
        return series;
    }

    /** Writes the run and then reads the state. A canceller does the reverse, so at least one of them cancels the run. */
    void begin(TaskFuture<?> run) {
        currentRun = run;
        if (isDone()) {
            run.cancelUnqueued();
        }
    }

    /** Sets the time of the next run. */
    void advance(Series of, long now) {
        currentRun = null;
        setTime(LongMath.saturatedAdd(of.fixedRate ? time() : now, of.period));
    }

    @Override
    public boolean cancelNow(boolean mayInterruptIfRunning) {
        boolean cancelled = super.cancelNow(mayInterruptIfRunning);
        TaskFuture<?> run = currentRun;
        if (cancelled && run != null) {
            run.cancelNow(mayInterruptIfRunning);
        }
        return cancelled;
    }

    /** Clears the user's task, so that a caller who keeps this future does not keep that alive. */
    @Override
    protected void afterExit() {
        series = null;
    }
}

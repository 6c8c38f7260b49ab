package dev.sluice.internal.schedule;

import com.google.common.math.LongMath;
import dev.sluice.api.AfterFailure;
import dev.sluice.internal.task.TaskFuture;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The future of a periodic task. It never runs itself, and ends only by a cancel or a failure. */
final class PeriodicTask extends ScheduledTask<Boolean> {

    /** What each run calls, and how the runs follow each other. */
    record Series(Callable<Boolean> work, long period, boolean fixedRate, AfterFailure afterFailure) {}

    /** Null once this has ended. A stale reading does no harm, since {@link #begin} looks at the state. */
    private @Nullable Series series;

    private volatile @Nullable TaskFuture<?> currentRun;

    /** Breaks ties among the {@link OverdueTasks}, under their lock. */
    long lateSerial;

    /** When it joined them, if tasks are being timed. */
    long lateSince;

    PeriodicTask(TaskScheduler timers, long due, Series series) {
        super(series.work, timers, due);
        this.series = series;
    }

    @Nullable
    Series series() {
        return series;
    }

    /** The run is noted and then the timer read; a canceller does the reverse. So one of them cancels the run. */
    void begin(TaskFuture<?> run) {
        currentRun = run;
        if (isDone()) {
            run.cancelUnqueued();
        }
    }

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

    /** Lets go of the task, which whoever keeps this future would otherwise keep too. */
    @Override
    protected void afterExit() {
        series = null;
    }
}

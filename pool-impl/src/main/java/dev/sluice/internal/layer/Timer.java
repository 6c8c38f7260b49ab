package dev.sluice.internal.layer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.math.LongMath;
import com.google.common.util.concurrent.ListenableScheduledFuture;
import dev.sluice.api.AfterFailure;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.time.Alarm;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The future of a delayed or periodic task. It waits on the clock, and then in the line of those that are due. */
final class Timer<T extends @Nullable Object> extends TaskFuture<T> implements ListenableScheduledFuture<T>, Alarm {

    /**
     * How a periodic task goes on.
     *
     * @param work what each run calls. The timer itself never runs: it ends only by a cancel or a failure.
     */
    record Series(Callable<?> work, long period, boolean fixedRate, AfterFailure afterFailure) {}

    /** Whether it was due when it was scheduled. Only its submitter uses this. */
    boolean immediate;

    private final Timers timers;

    /** Null once this has ended. A stale reading does no harm, since {@link #begin} looks at the state. */
    private @Nullable Series series;

    /** In the clockwork's time. */
    private volatile long due;

    private @Nullable Object place;
    private int indexInPlace;

    private volatile @Nullable TaskFuture<?> currentRun;

    Timer(Callable<T> work, Timers timers, long due, @Nullable Series series) {
        super(work, timers);
        this.timers = timers;
        this.series = series;
        this.due = due;
    }

    @Nullable
    Series series() {
        return series;
    }

    @Override
    public long time() {
        return due;
    }

    @Override
    public @Nullable Object place() {
        return place;
    }

    @Override
    public int indexInPlace() {
        return indexInPlace;
    }

    @Override
    public void moveTo(@Nullable Object newPlace, int index) {
        place = newPlace;
        indexInPlace = index;
    }

    @Override
    public void leave() {
        timers.enqueue(this);
    }

    @Override
    public void ring() {
        timers.callForThread();
    }

    /** The run is noted and then the timer read; a canceller does the reverse. So one of them cancels the run. */
    void begin(TaskFuture<?> run) {
        currentRun = run;
        if (isDone()) {
            run.drop();
        }
    }

    void advance(Series of, long now) {
        currentRun = null;
        due = LongMath.saturatedAdd(of.fixedRate ? due : now, of.period);
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        boolean cancelled = super.cancel(mayInterruptIfRunning);
        TaskFuture<?> run = currentRun;
        if (cancelled && run != null) {
            run.cancel(mayInterruptIfRunning);
        }
        return cancelled;
    }

    /** Lets go of the task, which whoever keeps this future would otherwise keep too. */
    @Override
    protected void exited() {
        series = null;
    }

    @Override
    public long getDelay(TimeUnit unit) {
        return unit.convert(due - timers.now(), NANOSECONDS);
    }

    @Override
    public int compareTo(Delayed other) {
        return other instanceof Timer<?> timer && timer.timers == timers
                ? Long.compare(due, timer.due)
                : Long.compare(getDelay(NANOSECONDS), other.getDelay(NANOSECONDS));
    }
}

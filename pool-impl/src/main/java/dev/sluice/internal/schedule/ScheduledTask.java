package dev.sluice.internal.schedule;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.ListenableScheduledFuture;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.time.Alarm;
import dev.sluice.internal.util.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The future of a delayed task. It waits on the clock, and then in the line of those that are due. With a million
 * pending, the collector's work goes by the size of this, so its fields are few and small.
 */
sealed class ScheduledTask<T extends @Nullable Object> extends TaskFuture<T>
        implements ListenableScheduledFuture<T>, Alarm permits PeriodicTask {

    private static final VarHandle DUE = Handles.field(MethodHandles.lookup(), "due", long.class);

    /** Whether it was due when it was scheduled. Only its submitter uses this. */
    boolean immediate;

    /** In the clockwork's time. Opaque: the clockwork reads it under a lock, and users only want a recent figure. */
    @SuppressWarnings("UnusedVariable") // Read through its handle.
    private long due;

    private @Nullable Object place;
    private byte indexInPlace;

    @SuppressWarnings("FieldCanBeFinal") // That would cost a barrier.
    private byte stripe;

    ScheduledTask(Callable<T> work, TaskScheduler timers, long due) {
        super(work, timers);
        this.due = due;
        stripe = (byte) timers.stripe();
    }

    private TaskScheduler timers() {
        return (TaskScheduler) owner();
    }

    @Override
    public final long time() {
        return (long) DUE.getOpaque(this);
    }

    @Override
    public final int stripe() {
        return stripe;
    }

    final void setTime(long time) {
        DUE.setOpaque(this, time);
    }

    @Override
    public final @Nullable Object bucket() {
        return place;
    }

    @Override
    public final int indexInBucket() {
        return indexInPlace;
    }

    @Override
    public final void moveTo(@Nullable Object newPlace, int index) {
        place = newPlace;
        indexInPlace = (byte) index;
    }

    @Override
    protected final boolean hasUserCallbacks() {
        return false;
    }

    @Override
    public final void onDue() {
        timers().enqueue(this);
    }

    @Override
    public final void fire() {
        timers().callForThread();
    }

    @Override
    public final long getDelay(TimeUnit unit) {
        return unit.convert(time() - timers().now(), NANOSECONDS);
    }

    @Override
    public final int compareTo(Delayed other) {
        return other instanceof ScheduledTask<?> timer && timer.timers() == timers()
                ? Long.compare(time(), timer.time())
                : Long.compare(getDelay(NANOSECONDS), other.getDelay(NANOSECONDS));
    }
}

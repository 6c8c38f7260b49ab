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
 * The future of a delayed task, which is also its alarm. A pool may hold millions, and the garbage collector's work
 * grows with their size, so the fields are few and small.
 */
sealed class ScheduledTask<T extends @Nullable Object> extends TaskFuture<T>
        implements ListenableScheduledFuture<T>, Alarm permits PeriodicTask {

    private static final VarHandle TIME = Handles.field(MethodHandles.lookup(), "time", long.class);

    /** Whether it was scheduled with no delay. */
    boolean immediate;

    /** When it is due. Opaque: the alarm scheduler reads it under a lock, and users only need a recent value. */
    @SuppressWarnings("UnusedVariable") // Read through its handle.
    private long time;

    private @Nullable Object bucket;
    private byte indexInBucket;

    @SuppressWarnings("FieldCanBeFinal") // A final field would cost a barrier.
    private byte stripe;

    ScheduledTask(Callable<T> work, TaskScheduler scheduler, long time, boolean immediate) {
        super(work, scheduler);
        this.time = time;
        this.immediate = immediate;
        stripe = (byte) scheduler.alarms().stripe();
    }

    private TaskScheduler scheduler() {
        return (TaskScheduler) owner();
    }

    @Override
    public final long time() {
        return (long) TIME.getOpaque(this);
    }

    final void setTime(long time) {
        TIME.setOpaque(this, time);
    }

    @Override
    public final int stripe() {
        return stripe;
    }

    @Override
    public final @Nullable Object bucket() {
        return bucket;
    }

    @Override
    public final int indexInBucket() {
        return indexInBucket;
    }

    @Override
    public final void moveTo(@Nullable Object newBucket, int index) {
        bucket = newBucket;
        indexInBucket = (byte) index;
    }

    @Override
    protected final boolean hasUserCallbacks() {
        return false;
    }

    @Override
    public final void onDue() {
        scheduler().enqueue(this);
    }

    @Override
    public final void fire() {
        scheduler().requestWorker();
    }

    @Override
    public final long getDelay(TimeUnit unit) {
        return unit.convert(time() - scheduler().alarms().now(), NANOSECONDS);
    }

    @Override
    public final int compareTo(Delayed other) {
        return other instanceof ScheduledTask<?> task && task.scheduler() == scheduler()
                ? Long.compare(time(), task.time())
                : Long.compare(getDelay(NANOSECONDS), other.getDelay(NANOSECONDS));
    }
}

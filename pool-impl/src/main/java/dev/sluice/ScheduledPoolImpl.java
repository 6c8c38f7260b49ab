package dev.sluice;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.ListenableScheduledFuture;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.ScheduledPool;
import dev.sluice.internal.pool.PoolSpec;
import dev.sluice.internal.schedule.TaskScheduler;
import dev.sluice.internal.task.Callables;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The {@link ScheduledPool} that users hold. It is not final, since frameworks make proxies by subclassing. */
class ScheduledPoolImpl extends PoolImpl implements ScheduledPool {

    private final TaskScheduler scheduler;
    private final Clock clock;

    ScheduledPoolImpl(PoolSpec spec, boolean prioritized, int maxTimers, boolean cancelOnShutdown, Clock clock) {
        super(spec, prioritized);
        this.clock = clock;
        scheduler = new TaskScheduler(core, maxTimers, cancelOnShutdown);
    }

    @Override
    public ListenableScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
        return this.<@Nullable Void>schedule(Callables.<@Nullable Void>of(task, null), delay, unit);
    }

    @Override
    public <V extends @Nullable Object> ListenableScheduledFuture<V> schedule(
            Callable<V> task, long delay, TimeUnit unit) {
        return scheduler.schedule(task, unit.toNanos(delay));
    }

    @Override
    public ListenableScheduledFuture<?> scheduleAtFixedRate(
            Runnable task, long initialDelay, long period, TimeUnit unit) {
        return scheduler.schedulePeriodic(
                task, unit.toNanos(initialDelay), unit.toNanos(period), true, AfterFailure.HALT);
    }

    @Override
    public ListenableScheduledFuture<?> scheduleWithFixedDelay(
            Runnable task, long initialDelay, long delay, TimeUnit unit) {
        return scheduler.schedulePeriodic(
                task, unit.toNanos(initialDelay), unit.toNanos(delay), false, AfterFailure.HALT);
    }

    @Override
    public ListenableScheduledFuture<?> scheduleAtFixedRate(
            Runnable task, Duration initialDelay, Duration period, AfterFailure afterFailure) {
        return scheduler.schedulePeriodic(
                task, nanos("initialDelay", initialDelay), nanos("period", period), true, afterFailure);
    }

    @Override
    public ListenableScheduledFuture<?> scheduleWithFixedDelay(
            Runnable task, Duration initialDelay, Duration delay, AfterFailure afterFailure) {
        return scheduler.schedulePeriodic(
                task, nanos("initialDelay", initialDelay), nanos("delay", delay), false, afterFailure);
    }

    @Override
    public Clock clock() {
        return clock;
    }

    private static long nanos(String name, Duration time) {
        return NANOSECONDS.convert(
                requireNonNull(time, () -> name + " is null. Give a duration, such as Duration.ofSeconds(1)."));
    }
}

package dev.sluice.spring;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.ListenableScheduledFuture;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Labelled;
import dev.sluice.api.ScheduledPool;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ScheduledFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.SchedulingAwareRunnable;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.support.TaskUtils;

/**
 * A scheduled pool as Spring's {@code TaskScheduler}. A run that throws, or passes the pool's run deadline, counts as
 * failed, and the next run comes as usual. If one of the pool's decorators throws, the caller gets the exception.
 *
 * <p>This class is not final only so that Spring can make proxies of it.
 */
public class PoolTaskScheduler implements TaskScheduler {

    private final ScheduledPool pool;

    /** Runs tasks on {@code pool}, which it never shuts down. */
    public PoolTaskScheduler(ScheduledPool pool) {
        this.pool = requireNonNull(pool, "pool is null. Give one from buildScheduled().");
        Submission.listenTo(pool);
    }

    /** The pool's, so that a cron job follows a {@code ManualClock}. */
    @Override
    public Clock getClock() {
        return pool.clock();
    }

    @Override
    public @Nullable ScheduledFuture<?> schedule(Runnable task, Trigger trigger) {
        TriggeredJob job = new TriggeredJob(pool, logged(task), labelOf(task), trigger, getClock());
        return job.scheduleNext() ? job : null;
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, Instant startTime) {
        Submission.OfRunnable job = submissionOf(task);
        ListenableScheduledFuture<?> future =
                job.<ListenableScheduledFuture<?>>submit(() -> pool.schedule(job, until(startTime)));
        job.logIfNeverRun(future, pool);
        return future;
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, Instant startTime, Duration period) {
        Submission.OfRunnable job = submissionOf(task);
        return job.<ScheduledFuture<?>>submit(
                () -> pool.scheduleAtFixedRate(job, until(startTime), period, AfterFailure.CONTINUE));
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, Duration period) {
        return scheduleAtFixedRate(task, getClock().instant(), period);
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Instant startTime, Duration delay) {
        Submission.OfRunnable job = submissionOf(task);
        return job.<ScheduledFuture<?>>submit(
                () -> pool.scheduleWithFixedDelay(job, until(startTime), delay, AfterFailure.CONTINUE));
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, Duration delay) {
        return scheduleWithFixedDelay(task, getClock().instant(), delay);
    }

    private Duration until(Instant time) {
        return Duration.between(getClock().instant(), time);
    }

    private static Submission.OfRunnable submissionOf(Runnable task) {
        return new Submission.OfRunnable(logged(task), labelOf(task));
    }

    /** Logs a failure as Spring's schedulers do, and then lets the pool see it. */
    private static Runnable logged(Runnable task) {
        return TaskUtils.decorateTaskWithErrorHandler(task, TaskUtils.LOG_AND_PROPAGATE_ERROR_HANDLER, false);
    }

    /** The {@code toString()} of Spring's task for a {@code @Scheduled} method is the name of that method. */
    private static Labelled labelOf(Runnable task) {
        return task instanceof SchedulingAwareRunnable && !(task instanceof Labelled)
                ? task::toString
                : Submission.labelOf(task);
    }
}

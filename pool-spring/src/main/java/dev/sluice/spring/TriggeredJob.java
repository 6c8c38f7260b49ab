package dev.sluice.spring;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.ForwardingFuture;
import com.google.common.util.concurrent.ListenableScheduledFuture;
import dev.sluice.api.Labelled;
import dev.sluice.api.ScheduledPool;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Delayed;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.support.SimpleTriggerContext;

/**
 * A job that runs when its trigger says, such as a cron job. Each run schedules the next as it ends, so runs never
 * overlap. As a future, it is that of the latest run.
 */
final class TriggeredJob extends ForwardingFuture<Boolean> implements ScheduledFuture<Boolean> {

    private final ScheduledPool pool;
    private final Runnable task;
    private final Labelled label;
    private final Trigger trigger;
    private final SimpleTriggerContext history;

    /** Held from asking the trigger until {@link #latest} is set, so that neither a cancel nor the run comes between. */
    private final Object lock = new Object();

    private @Nullable ScheduledFuture<Boolean> latest;
    private boolean cancelled;

    TriggeredJob(ScheduledPool pool, Runnable task, Labelled label, Trigger trigger, Clock clock) {
        this.pool = pool;
        this.task = task;
        this.label = label;
        this.trigger = trigger;
        history = new SimpleTriggerContext(clock);
    }

    /** Returns false if the trigger has no further run. */
    boolean scheduleNext() {
        synchronized (lock) {
            Instant due = trigger.nextExecution(history);
            if (due == null) {
                return false;
            }
            Submission.OfCallable<Boolean> run = new Submission.OfCallable<>(() -> run(due), label);
            ListenableScheduledFuture<Boolean> future =
                    run.submit(() -> pool.schedule(run, Duration.between(now(), due)));
            latest = future;
            run.ifNeverRun(future, cause -> {
                if (!future.isCancelled()) {
                    PoolLog.error(pool, label.label() + " missed a run", cause);
                    ended(due, now());
                }
            });
            return true;
        }
    }

    private boolean run(Instant due) {
        Instant started = now();
        try {
            task.run();
            return true;
        } finally {
            ended(due, started);
        }
    }

    private void ended(Instant due, Instant started) {
        synchronized (lock) {
            history.update(due, started, now());
            try {
                if (!cancelled) {
                    scheduleNext();
                }
            } catch (RuntimeException e) {
                if (!pool.isShutdown()) {
                    PoolLog.error(pool, label.label() + " could not be scheduled, and will not run again", e);
                }
            }
        }
    }

    private Instant now() {
        return history.getClock().instant();
    }

    @Override
    protected ScheduledFuture<Boolean> delegate() {
        synchronized (lock) {
            return requireNonNull(latest);
        }
    }

    /**
     * Ends the job even if the latest run cannot be cancelled, as when it has failed at its deadline but is still
     * running.
     */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        synchronized (lock) {
            cancelled = true;
        }
        return super.cancel(mayInterruptIfRunning);
    }

    @Override
    public long getDelay(TimeUnit unit) {
        return delegate().getDelay(unit);
    }

    @Override
    public int compareTo(Delayed other) {
        return equals(other) ? 0 : Long.compare(getDelay(NANOSECONDS), other.getDelay(NANOSECONDS));
    }
}

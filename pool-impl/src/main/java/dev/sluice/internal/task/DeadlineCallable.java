package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.math.LongMath;
import dev.sluice.api.DeadlineException;
import dev.sluice.api.DeadlineException.Kind;
import dev.sluice.api.Deadlines;
import dev.sluice.internal.time.AbstractAlarm;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.time.RunAlarm;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Log.Message;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.Timestamps;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Work with {@link Deadlines}, which ends its own future when one of them passes. Its run limit uses its thread's {@link
 * RunAlarm}. Its queue limit has an alarm only once an {@link ExpirySweep} has found it waiting, or at once if it waits where
 * there are no sweeps: in a custom queue, behind a key, as a new worker's first task, or with a reject handler.
 */
@SuppressWarnings("FieldCanBeFinal") // See AbstractWaitableFuture.owner.
public final class DeadlineCallable<T extends @Nullable Object> implements Callable<T>, Wrapper, RunAlarm.Limited {

    private static final Message NO_THREAD = new Message("could not start the deadline thread");

    private Callable<T> work;
    private Deadlines deadlines;
    private String poolName;
    private AlarmScheduler alarms;

    /** By the platform's clock. It is read only if there is a queue limit. */
    private long submittedAt;

    private @Nullable TaskFuture<T> future;
    private volatile @Nullable QueueAlarm queueAlarm;

    // Written by the thread that runs the work.
    private @Nullable RunAlarm runAlarm;
    private boolean ownsRunAlarm;
    private long runEndsAt;

    /** Read at the start too, since a task may clear the flag for a while, as an uninterruptible wait does. */
    private boolean startedInterrupted;

    /** Whether the run deadline changed the thread's interrupt flag to set. The future's state publishes this. */
    boolean setInterruptFlag;

    /** Written only to {@linkplain TaskFuture#prefetch fetch} this object's cache line. */
    boolean touched;

    /** Its time in the queue starts now. */
    public DeadlineCallable(Callable<T> work, Deadlines deadlines, String poolName, AlarmScheduler alarms) {
        this.work = work;
        this.deadlines = deadlines;
        this.poolName = poolName;
        this.alarms = alarms;
        submittedAt = deadlines.queue().isPresent() ? alarms.nanoTime() : 0;
    }

    void applyTo(TaskFuture<T> future) {
        this.future = future;
    }

    /** The run limit of {@code work}, if it has one. */
    public static Deadlines runLimitOf(Callable<?> work) {
        return work instanceof DeadlineCallable<?> limited ? withoutQueueLimit(limited.deadlines) : Deadlines.none();
    }

    public static Deadlines withoutQueueLimit(Deadlines all) {
        return all.isNone() ? all : all.run().map(Deadlines::running).orElse(Deadlines.none());
    }

    public static <T extends @Nullable Object> Callable<T> withoutDeadlines(Callable<T> work) {
        return work instanceof DeadlineCallable<T> deadlines ? deadlines.work : work;
    }

    @Override
    public T call() throws Exception {
        return work.call();
    }

    @Override
    public Callable<T> wrapped() {
        return work;
    }

    private static long nanos(Optional<Duration> limit) {
        return limit.isPresent() ? NANOSECONDS.convert(limit.get()) : Platform.FOREVER;
    }

    // The queue limit.

    /** Makes sure that the limit is acted on while the task waits: through {@code sweep} if it can, or else by an alarm. */
    void watchQueueLimit(@Nullable ExpirySweep sweep) {
        if (deadlines.queue().isEmpty()
                || (sweep != null && sweep.covers(requireNonNull(future), submittedAt, nanos(deadlines.queue())))) {
            return;
        }
        try {
            setQueueAlarm();
        } catch (Error noMemory) {
            // The task is admitted, so its submit must not throw. It still expires, when a worker takes it.
            Log.warn(poolName, NO_THREAD, noMemory);
        }
    }

    /** If this throws an {@code Error}, it can be called again. */
    void setQueueAlarm() {
        if (deadlines.queue().isEmpty()) {
            return;
        }
        QueueAlarm alarm;
        synchronized (this) { // A sweep may race with the submitter or a worker.
            alarm = queueAlarm == null ? new QueueAlarm() : queueAlarm;
            queueAlarm = alarm;
        }
        // This writes the alarm and then reads the state. The thread that ends the wait does the reverse, to cancel it.
        if (requireNonNull(future).currentState() == FutureState.WAITING) {
            try {
                alarm.scheduleAt(LongMath.saturatedAdd(alarms.at(submittedAt), nanos(deadlines.queue())), alarms);
            } catch (RuntimeException noThread) {
                Log.warn(poolName, NO_THREAD, noThread);
            }
        }
    }

    long nanosUntilExpiry() {
        return deadlines.queue().isEmpty()
                ? Platform.FOREVER
                : nanos(deadlines.queue()) - (alarms.nanoTime() - submittedAt);
    }

    /** Returns the clock's reading, which can serve as the start of the task too. */
    long expireIfOverdue() {
        long now = Timestamps.of(alarms.nanoTime());
        if (deadlines.queue().isPresent() && now - submittedAt >= nanos(deadlines.queue())) {
            try {
                expire();
            } catch (Error noMemory) {
                requireNonNull(future).expire(noMemory);
            }
        }
        return now;
    }

    private void expire() {
        requireNonNull(future)
                .expire(new DeadlineException(
                        poolName, Kind.QUEUE, deadlines.queue().orElseThrow()));
    }

    private void cancelQueueAlarm() {
        QueueAlarm alarm = queueAlarm;
        if (alarm != null) {
            alarms.cancel(alarm);
        }
    }

    private final class QueueAlarm extends AbstractAlarm {

        QueueAlarm() {
            super(alarms);
        }

        @Override
        public void fire() {
            expire();
        }
    }

    // The run limit.

    /** Called on the thread that is about to do the work. If this throws, the limit cannot be enforced. */
    void onStart(long now, @Nullable RunObserver observer) {
        cancelQueueAlarm();
        if (deadlines.run().isEmpty()) {
            return;
        }
        startedInterrupted = Thread.currentThread().isInterrupted();
        runEndsAt = LongMath.saturatedAdd(alarms.at(now), nanos(deadlines.run()));
        useAlarmOf(observer);
        if (runAlarm == null) {
            runAlarm = new RunAlarm(alarms);
            ownsRunAlarm = true;
        }
        runAlarm.onStart(this);
    }

    /** Shares the run alarm of the calling thread, if that is {@code worker}'s. */
    public void useAlarmOf(@Nullable RunObserver worker) {
        if (worker != null) {
            runAlarm = worker.runAlarm(alarms);
        }
    }

    @Override
    public long runEndsAt() {
        return runEndsAt;
    }

    @Override
    public void timeOut() {
        requireNonNull(future)
                .timeOut(
                        new DeadlineException(
                                poolName, Kind.RUN, deadlines.run().orElseThrow()),
                        this);
    }

    /** For the thread that ran this: whether only the run deadline has interrupted it. */
    boolean ownsInterrupt() {
        return setInterruptFlag && !startedInterrupted;
    }

    /** Called once the work has returned, or can no longer start. */
    void onEnd() {
        if (runAlarm == null) {
            cancelQueueAlarm();
            return;
        }
        runAlarm.onEnd();
        if (ownsRunAlarm) {
            runAlarm.cancel();
        }
    }
}

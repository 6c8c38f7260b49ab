package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.DeadlineException;
import dev.sluice.api.DeadlineException.Kind;
import dev.sluice.api.Deadlines;
import dev.sluice.internal.time.AbstractAlarm;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Log.Message;
import dev.sluice.internal.util.Platform;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Work with {@link Deadlines}, which ends its own future when one of them passes. */
public final class DeadlineCallable<T extends @Nullable Object> implements Callable<T>, Wrapper {

    private static final Message NO_THREAD = new Message("could not start the deadline thread");

    private final Callable<T> work;
    private final String poolName;
    private final AlarmScheduler alarms;
    private final @Nullable DeadlineAlarm queueAlarm;
    private final @Nullable DeadlineAlarm runAlarm;
    private final long expiresAt;
    private @Nullable TaskFuture<T> future;

    /** Used only by the thread that has taken the future out of WAITING. */
    private boolean started;

    /** Whether the run deadline changed the thread's interrupt flag to set. The future's state publishes this. */
    boolean setInterruptFlag;

    /** Read at the start too, since a task may clear the flag for a while, as an uninterruptible wait does. */
    private boolean startedInterrupted;

    /** Its time in the queue starts now. */
    public DeadlineCallable(Callable<T> work, Deadlines deadlines, String poolName, AlarmScheduler alarms) {
        this.work = work;
        this.poolName = poolName;
        this.alarms = alarms;
        queueAlarm = alarmFor(Kind.QUEUE, deadlines.queue());
        runAlarm = alarmFor(Kind.RUN, deadlines.run());
        expiresAt = queueAlarm == null ? Long.MAX_VALUE : queueAlarm.timeFromNow();
    }

    private @Nullable DeadlineAlarm alarmFor(Kind kind, Optional<Duration> length) {
        return length.isPresent() ? new DeadlineAlarm(kind, length.get()) : null;
    }

    void applyTo(TaskFuture<T> future) {
        this.future = future;
    }

    static <T extends @Nullable Object> Callable<T> withoutDeadlines(Callable<T> work) {
        return work instanceof DeadlineCallable<T> deadlines ? deadlines.work : work;
    }

    /** Called once the task has been accepted, so that a rejected one leaves no alarm behind. */
    void scheduleQueueAlarm() {
        if (queueAlarm != null) {
            try {
                queueAlarm.scheduleAt(expiresAt, alarms);
            } catch (RuntimeException | Error noThread) {
                // The task is admitted, so its submit must not throw. It still expires, when a worker takes it.
                Log.warn(poolName, NO_THREAD, noThread);
            }
        }
    }

    long nanosUntilExpiry() {
        return queueAlarm == null ? Platform.FOREVER : expiresAt - alarms.now();
    }

    void expireIfOverdue() {
        if (queueAlarm != null && alarms.now() >= expiresAt) {
            try {
                queueAlarm.fire();
            } catch (Error noMemory) {
                requireNonNull(future).expire(noMemory);
            }
        }
    }

    @Override
    public T call() throws Exception {
        cancelAlarm(queueAlarm);
        started = true;
        startedInterrupted = Thread.currentThread().isInterrupted();
        if (runAlarm != null) {
            runAlarm.scheduleAt(runAlarm.timeFromNow(), alarms);
        }
        return work.call();
    }

    /** For the thread that ran this: whether only the run deadline has interrupted it. */
    boolean ownsInterrupt() {
        return setInterruptFlag && !startedInterrupted;
    }

    void cancelAlarm() {
        cancelAlarm(started ? runAlarm : queueAlarm);
    }

    private void cancelAlarm(@Nullable DeadlineAlarm alarm) {
        if (alarm != null) {
            alarms.cancel(alarm);
        }
    }

    @Override
    public Callable<T> wrapped() {
        return work;
    }

    private final class DeadlineAlarm extends AbstractAlarm {
        private final Kind kind;
        private final Duration length;

        DeadlineAlarm(Kind kind, Duration length) {
            super(alarms);
            this.kind = kind;
            this.length = length;
        }

        long timeFromNow() {
            return alarms.after(TimeUnit.NANOSECONDS.convert(length));
        }

        @Override
        public void fire() {
            DeadlineException passed = new DeadlineException(poolName, kind, length);
            if (kind == Kind.QUEUE) {
                requireNonNull(future).expire(passed);
            } else {
                requireNonNull(future).timeOut(passed, DeadlineCallable.this);
            }
        }
    }
}

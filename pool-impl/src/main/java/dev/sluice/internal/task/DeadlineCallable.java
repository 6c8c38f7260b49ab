package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.DeadlineException;
import dev.sluice.api.Deadlines;
import dev.sluice.internal.time.AbstractAlarm;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Log.Message;
import dev.sluice.internal.util.Platform;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Work with {@link Deadlines}, which ends its own future when one of them is passed. */
public final class DeadlineCallable<T extends @Nullable Object> implements Callable<T>, Wrapper {

    private static final Message NO_THREAD = new Message("could not start the deadline thread");

    private final Callable<T> work;
    private final String poolName;
    private final AlarmScheduler alarms;
    private final @Nullable Limit inQueue;
    private final @Nullable Limit running;
    private final long staleAt;
    private @Nullable TaskFuture<T> future;

    /** Used only by whoever has taken the future out of waiting. */
    private boolean started;

    /** Whether the run limit found the thread's interrupt flag clear, and set it. The future's state publishes this. */
    boolean setFlag;

    /** Noted at the start too, since a task may clear the flag for a while, as an uninterruptible wait does. */
    private boolean startedInterrupted;

    /** Its time in the queue starts now. */
    public DeadlineCallable(Callable<T> work, Deadlines deadlines, String poolName, AlarmScheduler alarms) {
        this.work = work;
        this.poolName = poolName;
        this.alarms = alarms;
        inQueue = deadlines
                .queue()
                .map(limit -> new Limit(DeadlineException.Kind.QUEUE, limit))
                .orElse(null);
        running = deadlines
                .run()
                .map(limit -> new Limit(DeadlineException.Kind.RUN, limit))
                .orElse(null);
        staleAt = inQueue == null ? Long.MAX_VALUE : inQueue.fromNow();
    }

    void applyTo(TaskFuture<T> its) {
        future = its;
    }

    static <T extends @Nullable Object> Callable<T> withoutLimits(Callable<T> work) {
        return work instanceof DeadlineCallable<T> limited ? limited.work : work;
    }

    /** Called once the task has been accepted, so that a rejected one leaves no alarm behind. */
    void watchQueue() {
        if (inQueue != null) {
            try {
                inQueue.scheduleAt(staleAt, alarms);
            } catch (RuntimeException | Error noThread) {
                // The task is in, so its submit must not throw. It still expires, when a worker gets to it.
                Log.warn(poolName, NO_THREAD, noThread);
            }
        }
    }

    long nanosUntilStale() {
        return inQueue == null ? Platform.FOREVER : staleAt - alarms.now();
    }

    void expireIfStale() {
        if (inQueue != null && alarms.now() >= staleAt) {
            try {
                inQueue.fire();
            } catch (Error noMemory) {
                requireNonNull(future).expire(noMemory);
            }
        }
    }

    @Override
    public T call() throws Exception {
        disarm(inQueue);
        started = true;
        startedInterrupted = Thread.currentThread().isInterrupted();
        if (running != null) {
            running.scheduleAt(running.fromNow(), alarms);
        }
        return work.call();
    }

    /** For the thread that ran this: whether its interrupt is the run limit's, and nobody else's. */
    boolean ownsInterrupt() {
        return setFlag && !startedInterrupted;
    }

    void disarm() {
        disarm(started ? running : inQueue);
    }

    private void disarm(@Nullable Limit limit) {
        if (limit != null) {
            alarms.cancel(limit);
        }
    }

    @Override
    public Callable<T> wrapped() {
        return work;
    }

    private final class Limit extends AbstractAlarm {
        private final DeadlineException.Kind kind;
        private final Duration length;

        Limit(DeadlineException.Kind kind, Duration length) {
            super(alarms);
            this.kind = kind;
            this.length = length;
        }

        long fromNow() {
            return alarms.after(TimeUnit.NANOSECONDS.convert(length));
        }

        @Override
        public void fire() {
            DeadlineException passed = new DeadlineException(poolName, kind, length);
            if (kind == DeadlineException.Kind.QUEUE) {
                requireNonNull(future).expire(passed);
            } else {
                requireNonNull(future).cutShort(passed, DeadlineCallable.this);
            }
        }
    }
}

package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.DeadlineException;
import dev.sluice.api.Deadlines;
import dev.sluice.internal.time.Clockwork;
import dev.sluice.internal.time.PlainAlarm;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Work with {@link Deadlines}, which ends its own future when one of them is passed. */
public final class LimitedWork<T extends @Nullable Object> implements Callable<T>, Wrapper {

    private final Callable<T> work;
    private final String poolName;
    private final Clockwork clockwork;
    private final @Nullable Limit inQueue;
    private final @Nullable Limit running;
    private final long staleAt;
    private @Nullable TaskFuture<T> future;

    /** Used only by whoever has taken the future out of waiting. */
    private boolean started;

    /** Its time in the queue starts now. */
    public LimitedWork(Callable<T> work, Deadlines deadlines, String poolName, Clockwork clockwork) {
        this.work = work;
        this.poolName = poolName;
        this.clockwork = clockwork;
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
        return work instanceof LimitedWork<T> limited ? limited.work : work;
    }

    /** Called once the task has been accepted, so that a rejected one leaves no alarm behind. */
    void watchQueue() {
        if (inQueue != null) {
            try {
                inQueue.setFor(staleAt, clockwork);
            } catch (RuntimeException | Error noThread) {
                // The task is in, so its submit must not throw. It still expires, when a worker gets to it.
                System.getLogger("dev.sluice")
                        .log(Level.WARNING, "Pool \"" + poolName + "\": could not start the deadline thread", noThread);
            }
        }
    }

    /** The alarm may be late, so a worker asks for itself. */
    void expireIfStale() {
        if (inQueue != null && clockwork.now() >= staleAt) {
            inQueue.ring();
        }
    }

    @Override
    public T call() throws Exception {
        disarm(inQueue);
        started = true;
        if (running != null) {
            running.setFor(running.fromNow(), clockwork);
        }
        return work.call();
    }

    void disarm() {
        disarm(started ? running : inQueue);
    }

    private void disarm(@Nullable Limit limit) {
        if (limit != null) {
            clockwork.cancel(limit);
        }
    }

    @Override
    public Callable<T> wrapped() {
        return work;
    }

    private final class Limit extends PlainAlarm {
        private final DeadlineException.Kind kind;
        private final Duration length;

        Limit(DeadlineException.Kind kind, Duration length) {
            super(clockwork);
            this.kind = kind;
            this.length = length;
        }

        long fromNow() {
            return clockwork.after(TimeUnit.NANOSECONDS.convert(length));
        }

        @Override
        public void ring() {
            DeadlineException passed = new DeadlineException(poolName, kind, length);
            if (kind == DeadlineException.Kind.QUEUE) {
                requireNonNull(future).expire(passed);
            } else {
                requireNonNull(future).cutShort(passed);
            }
        }
    }
}

package dev.sluice.internal.layer;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.sluice.api.Completions;
import dev.sluice.api.Deadlines;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.pool.Desk;
import dev.sluice.internal.pool.Intake;
import dev.sluice.internal.pool.Log;
import dev.sluice.internal.task.TaskFuture;
import java.lang.System.Logger.Level;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * {@link Completions}: a stack that tasks push themselves on as they exit, and that the loop takes whole.
 *
 * <p>Whoever pushes on an empty stack wakes the loop, after the push. So a result is either in the batch that a drain
 * takes, or is followed by a wake-up of its own.
 */
public final class Inbox implements Completions {

    private final AtomicReference<@Nullable Posted<?>> top = new AtomicReference<>();
    private final Intake intake;
    private final Desk desk;
    private final StreamQuota quota;
    private final int capacity;
    private final Runnable wakeUp;

    public Inbox(Intake intake, int capacity, Runnable wakeUp) {
        checkArgument(
                capacity >= 1,
                "capacity is %s, but must be at least 1. Give the most tasks that may be posted and not yet handled.",
                capacity);
        this.wakeUp =
                requireNonNull(wakeUp, "wakeUp is null. Give a call that wakes the loop, such as selector::wakeup.");
        this.intake = intake;
        this.capacity = capacity;
        desk = intake.venue().desk();
        quota = new StreamQuota(desk.manager(), () -> capacity);
    }

    @Override
    public <T extends @Nullable Object> Future<T> post(Callable<T> task, Handler<? super T> handler) {
        requireNonNull(task, "task");
        requireNonNull(handler, "handler");
        // No reject handler is asked: to wait for room would be to wait for the loop, and all else needs room itself.
        if (!quota.tryTake()) {
            desk.decline(task, RejectReason.FULL);
            throw new RejectedExecutionException("Pool \"" + desk.name() + "\" rejected a "
                    + task.getClass().getName()
                    + ": its completions are full (" + capacity + " posted and not yet handled). Call drain(), or"
                    + " raise the capacity.");
        }
        Posted<T> posted = null;
        try {
            posted = new Posted<T>(intake.prepare(task, Deadlines.none()), handler);
            return intake.launch(posted);
        } catch (RuntimeException | Error rejected) {
            if (posted != null && posted.isDone()) {
                return posted; // A handler discarded it before it threw, and so the loop will hear of it.
            }
            quota.giveBack(1);
            throw rejected;
        }
    }

    private void push(Posted<?> posted) {
        Posted<?> below;
        do {
            below = top.get();
            posted.next = below;
        } while (!top.compareAndSet(below, posted));
        if (below == null) {
            wakeLoop();
        }
    }

    private void wakeLoop() {
        // A cancelled task leaves the flag set, and that would close a pipe or a socket that the call writes to.
        boolean interrupted = Thread.interrupted();
        try {
            wakeUp.run();
        } catch (Throwable thrown) {
            Log.log(Level.WARNING, desk.name(), "the call that wakes an event loop threw", thrown);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public int drain() {
        Posted<?> oldest = null;
        int count = 0;
        for (Posted<?> posted = top.getAndSet(null); posted != null; count++) {
            Posted<?> below = posted.next;
            posted.next = oldest;
            oldest = posted;
            posted = below;
        }
        if (count > 0) {
            quota.giveBack(count); // First, so that each handler has room to post again.
        }
        while (oldest != null) {
            Posted<?> posted = oldest;
            oldest = posted.next;
            posted.next = null;
            posted.handle();
        }
        return count;
    }

    @Override
    public int pending() {
        return (int) quota.held();
    }

    private final class Posted<T extends @Nullable Object> extends TaskFuture<T> {

        private @Nullable Handler<? super T> handler;

        @Nullable
        Posted<?> next;

        Posted(Callable<T> work, Handler<? super T> handler) {
            super(work, intake.venue());
            this.handler = handler;
        }

        @Override
        protected void exited() {
            push(this);
        }

        void handle() {
            Handler<? super T> called = requireNonNull(handler);
            handler = null;
            Throwable failure = failureOrCancellation();
            try {
                called.handle(failure == null ? result() : null, failure);
            } catch (Throwable thrown) {
                Log.uncaught(desk.name(), thrown);
            }
        }
    }
}

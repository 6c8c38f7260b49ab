package dev.sluice.internal.layer;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.sluice.api.Completions;
import dev.sluice.api.Deadlines;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.pool.Desk;
import dev.sluice.internal.pool.Intake;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.task.Referee;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.wait.Headroom;
import dev.sluice.internal.wait.Log;
import java.lang.System.Logger.Level;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * {@link Completions}: a stack that tasks push themselves on as they exit, and that the loop takes whole.
 *
 * <p>Whoever pushes on an empty stack wakes the loop, after the push. So a result is either in the batch that a drain
 * takes, or is followed by a wake-up of its own. A wake-up that throws is owed: the next push makes it again, and so does
 * a short-lived thread, since there may be no next push.
 */
public final class Inbox implements Completions {

    private static final long RETRY_PERIOD = 50_000_000;

    /** Half a minute. A call that throws for longer belongs to a loop that is gone. */
    private static final int MOST_RETRIES = 600;

    private final AtomicReference<@Nullable Posted<?>> top = new AtomicReference<>();
    private final Intake intake;
    private final Desk desk;
    private final StreamQuota quota;
    private final int capacity;
    private final Runnable wakeUp;
    private final AtomicBoolean retrying = new AtomicBoolean();
    private volatile boolean wakeUpFailed;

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
        Headroom.check();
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
        } catch (Throwable rejected) {
            if (posted != null && !posted.withdrawUnseen()) {
                return posted; // It has been discarded or has started, and so the loop will hear of it.
            }
            quota.giveBack(1);
            throw rejected;
        }
    }

    private void push(Posted<?> posted, @Nullable Referee worker) {
        Posted<?> below;
        do {
            below = top.get();
            posted.next = below;
        } while (!top.compareAndSet(below, posted));
        if (below == null || wakeUpFailed) {
            if (worker != null) {
                worker.callbacksFollow(); // The call may block, so the pool must not count on this worker.
            }
            Throwable thrown = tryWakeUp();
            if (thrown != null && retrying.compareAndSet(false, true)) {
                Log.log(
                        Level.WARNING,
                        desk.name(),
                        "the call that wakes an event loop threw, and will be retried",
                        thrown);
                startRetries(worker != null);
            }
        }
    }

    /** Returns what the call threw. */
    private @Nullable Throwable tryWakeUp() {
        if (wakeUpFailed) {
            wakeUpFailed = false;
        }
        // A cancelled task leaves the flag set, and that would close a pipe or a socket that the call writes to.
        boolean interrupted = Thread.interrupted();
        try {
            wakeUp.run();
            return null;
        } catch (Throwable thrown) {
            wakeUpFailed = true;
            return thrown;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void startRetries(boolean onWorker) {
        try {
            desk.manager().platform().newDaemon(this::retry).start();
        } catch (Throwable noThread) {
            if (onWorker) {
                retry();
            } else {
                retrying.set(false); // A caller's thread is not made to wait.
            }
        }
    }

    private void retry() {
        Manager manager = desk.manager();
        for (int tries = 1; ; tries++) {
            manager.platform().park(this, RETRY_PERIOD);
            boolean failed = isWakeUpOwed() && tryWakeUp() != null;
            if (failed && tries < MOST_RETRIES && !manager.hasEnded()) {
                continue;
            }
            retrying.set(false);
            // A wake-up that failed just now has found this thread still at work, and has started no other.
            if (failed || !isWakeUpOwed() || !retrying.compareAndSet(false, true)) {
                return;
            }
        }
    }

    private boolean isWakeUpOwed() {
        return wakeUpFailed && top.get() != null;
    }

    @Override
    public int drain() {
        Headroom.check();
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

        /** The worker that ran it, until it has exited. */
        private @Nullable Referee worker;

        Posted(Callable<T> work, Handler<? super T> handler) {
            super(work, intake.venue());
            this.handler = handler;
        }

        @Override
        protected boolean enter(@Nullable Referee watching) {
            worker = watching != null && watching.isWorkerOf(intake.venue()) ? watching : null;
            return true;
        }

        @Override
        protected void exited() {
            Referee ranOn = worker;
            worker = null;
            push(this, ranOn);
        }

        void handle() {
            Handler<? super T> called = requireNonNull(handler);
            handler = null;
            Throwable failure;
            try {
                failure = failureOrCancellation();
            } catch (OutOfMemoryError e) {
                failure = e; // This handler, and those behind it, must still be called.
            }
            try {
                called.handle(failure == null ? result() : null, failure);
            } catch (Throwable thrown) {
                Log.uncaught(desk.name(), thrown);
            }
        }
    }
}

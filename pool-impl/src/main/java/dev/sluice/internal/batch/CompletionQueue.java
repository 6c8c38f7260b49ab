package dev.sluice.internal.batch;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.sluice.api.Completions;
import dev.sluice.api.Deadlines;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.submit.Submitter;
import dev.sluice.internal.task.RunObserver;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.wait.SplitPermits;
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
public final class CompletionQueue implements Completions {

    private static final long RETRY_PERIOD = 50_000_000;

    /** Half a minute. A call that throws for longer belongs to a loop that is gone. */
    private static final int MOST_RETRIES = 600;

    private final AtomicReference<@Nullable Posted<?>> top = new AtomicReference<>();
    private final Submitter submitter;
    private final ExecutorContext context;
    private final SplitPermits permits;
    private final int capacity;
    private final Runnable wakeUp;
    private final AtomicBoolean retrying = new AtomicBoolean();
    private volatile boolean wakeUpFailed;

    public CompletionQueue(Submitter submitter, int capacity, Runnable wakeUp) {
        checkArgument(
                capacity >= 1,
                "capacity is %s, but must be at least 1. Give the most tasks that may be posted and not yet handled.",
                capacity);
        this.wakeUp =
                requireNonNull(wakeUp, "wakeUp is null. Give a call that wakes the loop, such as selector::wakeup.");
        this.submitter = submitter;
        this.capacity = capacity;
        context = submitter.target().context();
        permits = new SplitPermits(context.spinner(), () -> capacity);
    }

    @Override
    public <T extends @Nullable Object> Future<T> post(Callable<T> task, Handler<? super T> handler) {
        requireNonNull(task, "task");
        requireNonNull(handler, "handler");
        StackSpace.check();
        // No reject handler is asked: to wait for room would be to wait for the loop, and all else needs room itself.
        if (!permits.tryAcquire()) {
            context.recordRejection(task, RejectReason.FULL);
            throw new RejectedExecutionException("Pool \"" + context.name() + "\" rejected a "
                    + task.getClass().getName()
                    + ": its completions are full (" + capacity + " posted and not yet handled). Call drain(), or"
                    + " raise the capacity.");
        }
        Posted<T> posted = null;
        try {
            posted = new Posted<T>(submitter.prepare(task, Deadlines.none()), handler);
            return submitter.submitPrepared(posted);
        } catch (Throwable rejected) {
            if (posted != null && !posted.cancelSilently()) {
                return posted; // It has been discarded or has started, and so the loop will hear of it.
            }
            permits.release(1);
            throw rejected;
        }
    }

    private void push(Posted<?> posted, @Nullable RunObserver worker) {
        Posted<?> below;
        do {
            below = top.get();
            posted.next = below;
        } while (!top.compareAndSet(below, posted));
        if (below == null || wakeUpFailed) {
            if (worker != null) {
                worker.beforeCallbacks(); // The call may block, so the pool must not count on this worker.
            }
            Throwable thrown = tryWakeUp();
            if (thrown != null && retrying.compareAndSet(false, true)) {
                Log.log(
                        Level.WARNING,
                        context.name(),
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
            context.platform().newDaemon(this::retry).start();
        } catch (Throwable noThread) {
            if (onWorker) {
                retry();
            } else {
                retrying.set(false); // A caller's thread is not made to wait.
            }
        }
    }

    private void retry() {

        for (int tries = 1; ; tries++) {
            context.platform().park(this, RETRY_PERIOD);
            boolean failed = isWakeUpOwed() && tryWakeUp() != null;
            if (failed && tries < MOST_RETRIES && !context.poolControl().hasEnded()) {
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
        StackSpace.check();
        Posted<?> oldest = null;
        int count = 0;
        for (Posted<?> posted = top.getAndSet(null); posted != null; count++) {
            Posted<?> below = posted.next;
            posted.next = oldest;
            oldest = posted;
            posted = below;
        }
        if (count > 0) {
            permits.release(count); // First, so that each handler has room to post again.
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
        return (int) permits.held();
    }

    private final class Posted<T extends @Nullable Object> extends TaskFuture<T> {

        private @Nullable Handler<? super T> handler;

        @Nullable
        Posted<?> next;

        /** The worker that ran it, until it has exited. */
        private @Nullable RunObserver worker;

        Posted(Callable<T> work, Handler<? super T> handler) {
            super(work, submitter.target());
            this.handler = handler;
        }

        @Override
        protected boolean beforeRun(@Nullable RunObserver observer) {
            worker = observer != null && observer.isWorkerOf(submitter.target()) ? observer : null;
            return true;
        }

        @Override
        protected void afterExit() {
            RunObserver ranOn = worker;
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
                Log.uncaught(context.name(), thrown);
            }
        }
    }
}

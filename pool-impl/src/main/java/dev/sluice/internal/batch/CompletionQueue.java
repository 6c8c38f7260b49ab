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
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * {@link Completions}: a stack onto which tasks push themselves as they exit, and which the event loop takes whole.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>A task holds a permit from its post until a drain has taken it.
 *   <li>No result is missed. A task that pushes onto an empty stack wakes the loop afterwards. So a result is either in
 *       the batch that a drain takes, or is followed by a wake-up.
 * </ol>
 */
public final class CompletionQueue implements Completions {

    private final AtomicReference<@Nullable PostedTask<?>> top = new AtomicReference<>();
    private final Submitter submitter;
    private final ExecutorContext context;
    private final SplitPermits permits;
    private final int capacity;
    private final LoopWaker waker;

    public CompletionQueue(Submitter submitter, int capacity, Runnable wakeUp) {
        checkArgument(
                capacity >= 1,
                "capacity is %s, but must be at least 1. Give the most tasks that may be posted and not yet handled.",
                capacity);
        requireNonNull(wakeUp, "wakeUp is null. Give a call that wakes the loop, such as selector::wakeup.");
        this.submitter = submitter;
        this.capacity = capacity;
        context = submitter.target().context();
        permits = new SplitPermits(context.spinner(), () -> capacity);
        waker = new LoopWaker(wakeUp, () -> top.get() != null, context);
    }

    @Override
    public <T extends @Nullable Object> Future<T> post(Callable<T> task, Handler<? super T> handler) {
        requireNonNull(task, "task");
        requireNonNull(handler, "handler");
        StackSpace.check();
        // No reject handler is asked: blocking would wait for the loop, and every other remedy needs a permit too.
        if (!permits.tryAcquire()) {
            context.recordRejection(task, RejectReason.FULL);
            throw new RejectedExecutionException("Pool \"" + context.name() + "\" rejected a "
                    + task.getClass().getName()
                    + ": its completions are full (" + capacity + " posted and not yet handled). Call drain(), or"
                    + " raise the capacity.");
        }
        PostedTask<T> posted = null;
        try {
            posted = new PostedTask<T>(submitter.prepare(task, Deadlines.none()), handler);
            return submitter.submitPrepared(posted);
        } catch (Throwable rejected) {
            if (posted != null && !posted.cancelSilently()) {
                return posted; // It has been discarded or has started, and so its handler will be called.
            }
            permits.release(1);
            throw rejected;
        }
    }

    private void push(PostedTask<?> posted, @Nullable RunObserver worker) {
        PostedTask<?> below;
        do {
            below = top.get();
            posted.next = below;
        } while (!top.compareAndSet(below, posted));
        if (below == null || waker.hasFailed()) {
            if (worker != null) {
                worker.beforeCallbacks(); // The wake-up may block, so the pool must not count on this worker.
            }
            waker.wake(worker != null);
        }
    }

    @Override
    public int drain() {
        StackSpace.check();
        PostedTask<?> oldest = null;
        int count = 0;
        for (PostedTask<?> posted = top.getAndSet(null); posted != null; count++) {
            PostedTask<?> below = posted.next;
            posted.next = oldest;
            oldest = posted;
            posted = below;
        }
        if (count > 0) {
            permits.release(count); // First, so that each handler has room to post again.
        }
        while (oldest != null) {
            PostedTask<?> posted = oldest;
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

    private final class PostedTask<T extends @Nullable Object> extends TaskFuture<T> {

        private @Nullable Handler<? super T> handler;

        @Nullable
        PostedTask<?> next;

        /** The worker that ran it, until it has exited. */
        private @Nullable RunObserver worker;

        PostedTask(Callable<T> work, Handler<? super T> handler) {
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
            Throwable failure = failureOrCancellation(); // This handler, and those behind it, must always be called.
            try {
                called.handle(failure == null ? result() : null, failure);
            } catch (Throwable thrown) {
                Log.uncaught(context.name(), thrown);
            }
        }
    }
}

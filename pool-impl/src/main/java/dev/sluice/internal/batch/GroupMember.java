package dev.sluice.internal.batch;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Ending;
import dev.sluice.api.TaskGroup.Task;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.executor.SubmitTarget;
import dev.sluice.internal.submit.RejectionAware;
import dev.sluice.internal.task.EndObserver;
import dev.sluice.internal.task.RunObserver;
import dev.sluice.internal.task.TaskFuture;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The future of one task of a {@link TaskGroupImpl}, whose invariants the comments here refer to. It knows which thread
 * to interrupt when the group stops: its forker, if that waits for room, or the thread that runs it.
 */
final class GroupMember<T extends @Nullable Object> extends TaskFuture<T> implements RejectionAware {

    /** How deep tasks run inside one another on the stack. Deeper ones wait in {@link #deferred}. */
    private static final int DEEPEST_NESTING = 32;

    /**
     * Holds the innermost member, of any group, that the thread is running. It is an array so that clearing it cannot
     * fail, and leaves none of Sluice's classes on a thread that outlives them.
     */
    private static final ThreadLocal<@Nullable Object[]> CURRENT = ThreadLocal.withInitial(() -> new Object[1]);

    private final TaskGroupImpl group;

    /** A sweep reads this in a race, and at worst keeps the member until the next one. */
    private boolean exited;

    /** Set by its forker if the pool never got it. Its cancellation is then no failure of the group. */
    private boolean withdrawn;

    /** Whether its last admission was rejected. A reject handler then has it, or has passed it on. */
    private volatile boolean rejected;

    /** Its forker, while that waits for room in the pool. Guarded by this member's monitor. */
    private @Nullable Thread blockedForker;

    /** Set before the member checks whether the group has stopped: invariant 2. */
    private volatile @Nullable Thread runner;

    /** Whether it runs where a reject handler has put it, and not on one of the pool's workers. */
    private boolean offPool;

    /** Whether {@link #stop} has interrupted a thread that is not a worker, and that was not interrupted already. */
    private boolean interruptedByStop;

    // Only the thread that runs it uses these: its CURRENT, the member that was in there, and its inline tasks.
    private @Nullable Object @Nullable [] holder;
    private @Nullable GroupMember<?> outer;
    private int nesting;
    private @Nullable Deque<Task> deferred;

    GroupMember(Callable<T> work, TaskGroupImpl group) {
        super(work, group.target());
        this.group = group;
    }

    /** The innermost member of {@code group} that the calling thread is running. */
    static @Nullable GroupMember<?> current(TaskGroupImpl group) {
        return firstOf(group, (GroupMember<?>) CURRENT.get()[0]);
    }

    private static @Nullable GroupMember<?> firstOf(TaskGroupImpl group, @Nullable GroupMember<?> innermost) {
        GroupMember<?> member = innermost;
        while (member != null && member.group != group) {
            member = member.outer;
        }
        return member;
    }

    boolean hasExited() {
        return exited;
    }

    // Admission.

    @Override
    public SubmitTarget target() {
        return group.target();
    }

    @Override
    public void setRejected(boolean rejected) {
        this.rejected = rejected;
    }

    void withdraw() {
        withdrawn = true;
        cancelUnqueued();
    }

    boolean isWithdrawn() {
        return withdrawn;
    }

    /** For a reject handler that blocks. The result is "accepted" also if this member has been withdrawn instead. */
    @Override
    public @Nullable AdmissionResult awaitRoom(long nanos) throws InterruptedException {
        if (current(group) != null) { // A member must not wait, since every worker may be in one that waits too.
            withdraw();
            return AdmissionResult.ACCEPTED;
        }
        synchronized (this) {
            blockedForker = Thread.currentThread();
        }
        try {
            if (!group.isStopped()) { // The stop may have come before the forker could be found.
                return group.target().awaitRoom(this, nanos);
            }
        } catch (InterruptedException e) {
            // If the flag is set again there were two interrupts, and one was not the stop's.
            if (!endBlocking() || Thread.interrupted()) {
                group.stopAsCancelled();
                throw e;
            }
        } finally {
            if (endBlocking()) {
                Thread.interrupted();
            }
        }
        withdraw();
        group.target().context().recordEnding(Ending.CANCELLED);
        return AdmissionResult.ACCEPTED;
    }

    /** Returns true, once, if {@link #stop} has interrupted the wait. */
    private synchronized boolean endBlocking() {
        boolean interrupted = blockedForker != null && interruptedByStop;
        blockedForker = null;
        if (interrupted) {
            interruptedByStop = false;
        }
        return interrupted;
    }

    // Stopping.

    /** Called once, after the group has stopped. */
    void stop() {
        synchronized (this) {
            if (blockedForker != null && !blockedForker.isInterrupted()) {
                interruptedByStop = true;
                blockedForker.interrupt(); // The only way to end a wait inside a plugged-in queue.
            }
        }
        Thread thread = runner;
        if (thread == null) {
            cancelUnlessTaken();
        } else if (offPool) {
            boolean interrupts = !thread.isInterrupted();
            interruptedByStop = interrupts; // Published by the cancel.
            cancelNow(interrupts);
        } else {
            cancelNow(true);
        }
    }

    /**
     * Does nothing if another thread has just taken this from the queue. A worker will find the group stopped, and
     * {@code shutdownNow} must be able to hand the task back.
     */
    void cancelUnlessTaken() {
        if (group.target().remove(this, Ending.CANCELLED) || rejected) {
            cancelUnqueued();
        }
    }

    // Running.

    /** Runs, as a part of this member, a task that it has forked and that has found no room. */
    void runInline(Task task) throws ExecutionException {
        group.throwIfStopped();
        if (nesting == DEEPEST_NESTING) {
            deferred = deferred == null ? new ArrayDeque<>() : deferred;
            deferred.push(task);
            return;
        }
        nesting++;
        try {
            for (Task next = task;
                    next != null && !group.isStopped();
                    next = deferred == null ? null : deferred.poll()) {
                next.run();
            }
        } catch (Throwable thrown) {
            group.stop(thrown);
        } finally {
            nesting--;
        }
        group.throwIfStopped();
    }

    /** Like {@link #runInline}, but never deferred, since the caller may need the result. */
    <R extends @Nullable Object> ListenableFuture<R> callInline(Callable<R> task) throws ExecutionException {
        group.throwIfStopped();
        try {
            return Futures.immediateFuture(task.call());
        } catch (Throwable thrown) {
            group.stop(thrown);
            group.throwIfStopped();
            throw new AssertionError("the group has just been stopped", thrown);
        }
    }

    @Override
    protected boolean beforeRun(@Nullable RunObserver observer) {
        try {
            holder = CURRENT.get();
        } catch (OutOfMemoryError e) { // A thread's first use of a ThreadLocal allocates.
            group.stop(e);
            return false;
        }
        outer = (GroupMember<?>) holder[0];
        holder[0] = this;
        offPool = observer == null || !observer.isWorkerOf(group.target());
        runner = Thread.currentThread();
        return !group.isStopped();
    }

    /** A member that never started exits at once, and not behind users' callbacks, which may wait for the group. */
    @Override
    protected boolean hasUserCallbacks() {
        return runner != null;
    }

    /** Stops the group as soon as the future has failed, since a task that is past its deadline may be slow to exit. */
    @Override
    protected void onDone(@Nullable EndObserver observer) {
        stopGroupIfFailed();
        super.onDone(observer);
    }

    private void stopGroupIfFailed() {
        Throwable failure = withdrawn || group.isStopped() ? null : failureOrCancellation();
        if (failure != null) {
            wakeWaiters(); // First, since the stop runs the listeners of the other members.
            group.stop(failure);
        }
    }

    @Override
    protected void afterExit() {
        // The thread that ended the future may not have got that far, and join() must see the stop.
        stopGroupIfFailed();
        if (holder != null) {
            holder[0] = outer;
            // The thread is the user's, so the stop's interrupt is cleared, unless an outer member still needs it.
            if (offPool && isCancelled() && interruptedByStop && firstOf(group, outer) == null) {
                Thread.interrupted();
            }
            outer = null;
            deferred = null;
        }
        exited = true;
        group.releasePermit();
    }
}

package dev.sluice.internal.batch;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Deadlines;
import dev.sluice.api.TaskGroup;
import dev.sluice.internal.callback.Callbacks;
import dev.sluice.internal.executor.SubmitTarget;
import dev.sluice.internal.submit.Submitter;
import dev.sluice.internal.task.Callables;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.wait.EventCount;
import dev.sluice.internal.wait.SplitPermits;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A {@link TaskGroup}. Each forked task is a {@link GroupMember}. The first failure, or a cancel, <em>stops</em> the
 * group: it cancels the members, and starts no more.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>A member holds a permit until it has exited, so {@code join} waits until no permit is held.
 *   <li>No member misses a stop. The stopping thread sets {@link #stopCause}, and then stops each listed member. A forker
 *       lists and enqueues its member and then reads the cause, and so does a thread that has taken the member.
 *   <li>No member outlives {@code close}. A forker acquires its permit and then reads {@link #closed}. {@code close}
 *       sets that and then reads the permits. At least one sees the other.
 * </ol>
 */
public final class TaskGroupImpl implements TaskGroup {

    private static final Object CANCELLED = new Object();

    private final SubmitTarget target;
    private final Submitter submitter;
    private final SplitPermits permits;
    private final MemberList members;
    private final EventCount joiners;
    private final AtomicInteger joining = new AtomicInteger();

    /** Null until the group is stopped. Then the first failure, or {@link #CANCELLED}. */
    private final AtomicReference<@Nullable Object> stopCause = new AtomicReference<>();

    /** Allocated beforehand, so that a stop needs no memory. */
    private final Runnable stopMembers;

    /** Whether the cause has been thrown to a caller that is not a member. */
    private volatile boolean reported;

    private volatile boolean closed;

    public TaskGroupImpl(Submitter submitter, int inFlight) {
        checkArgument(
                inFlight >= 1,
                "inFlight is %s, but must be at least 1. A few times the pool's threads keeps them busy.",
                inFlight);
        target = submitter.target();
        this.submitter = submitter;
        permits = new SplitPermits(target.context().spinner(), () -> inFlight);
        members = new MemberList(target.context().spinner());
        joiners = EventCount.plain(target.platform());
        stopMembers = this::stopMembers;
    }

    /** The pool or lane that runs the members. */
    SubmitTarget target() {
        return target;
    }

    // Forking.

    @Override
    public void fork(Task task) throws InterruptedException, ExecutionException {
        if (this.<@Nullable Void>trySubmit(Callables.ofGroupTask(requireNonNull(task, "task"))) == null) {
            requireNonNull(GroupMember.current(this)).runInline(task);
        }
    }

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submit(Callable<T> task)
            throws InterruptedException, ExecutionException {
        GroupMember<T> member = trySubmit(requireNonNull(task, "task"));
        return member != null
                ? member
                : requireNonNull(GroupMember.current(this)).callInline(task);
    }

    /** Returns null if the caller is a member that has found no room, and so must run the task itself. */
    private <T extends @Nullable Object> @Nullable GroupMember<T> trySubmit(Callable<T> task)
            throws InterruptedException, ExecutionException {
        checkState(!closed, "the group is closed. Open another with group(...).");
        StackSpace.check();
        boolean acquired = permits.tryAcquire();
        if (!acquired && GroupMember.current(this) != null) {
            return null; // A member must not wait for a permit, since all may be held by members that wait too.
        }
        acquired = acquired || awaitPermit();
        if (closed || isStopped()) { // Invariant 3.
            if (acquired) {
                releasePermit();
            }
            throwIfStopped();
            throw new IllegalStateException("the group was closed while a task was being forked");
        }
        GroupMember<T> member = submitMember(task);
        if (member.isWithdrawn()) { // It did not wait for room in the pool: see GroupMember.awaitRoom.
            throwIfStopped();
            return null;
        }
        if (isStopped()) { // Invariant 2.
            member.cancelUnlessTaken();
        }
        return member;
    }

    /** Returns false, with no permit, if the group is stopped. */
    private boolean awaitPermit() throws InterruptedException {
        Supplier<@Nullable Boolean> attempt =
                () -> isStopped() ? Boolean.FALSE : permits.tryAcquire() ? Boolean.TRUE : null;
        return Boolean.TRUE.equals(await(permits.available(), attempt, Platform.FOREVER));
    }

    /** An interrupt cancels the group, or the {@code close()} that follows it would wait for the whole batch. */
    private @Nullable Boolean await(EventCount event, Supplier<@Nullable Boolean> attempt, long nanos)
            throws InterruptedException {
        try {
            return event.await(attempt, nanos);
        } catch (InterruptedException e) {
            stopAsCancelled();
            throw e;
        }
    }

    /** Passes the caller's permit to a new member, or releases it and throws. */
    private <T extends @Nullable Object> GroupMember<T> submitMember(Callable<T> task) {
        GroupMember<T> member = null;
        try {
            member = new GroupMember<T>(submitter.prepare(task, Deadlines.none()), this);
            members.add(member);
            return submitter.submitPrepared(member);
        } catch (Throwable rejected) {
            if (member == null) {
                releasePermit();
            } else {
                member.withdraw();
            }
            throw rejected;
        }
    }

    void releasePermit() {
        permits.release(1);
        if (joining.get() > 0 && permits.held() == 0) {
            joiners.signalAll();
        }
    }

    // Stopping.

    @Override
    public void cancel() {
        StackSpace.check();
        stopAsCancelled();
    }

    void stopAsCancelled() {
        stop(CANCELLED);
    }

    /** Never throws. Only the first cause counts: returns whether this was it. */
    boolean stop(Object cause) {
        boolean first = stopCause.compareAndSet(null, cause);
        if (first) {
            permits.available().signalAll();
            Callbacks.run(stopMembers); // Deferred during a shutdownNow, which must hand the queued members back.
        }
        return first;
    }

    /** The listeners of their futures run afterwards, so that one which blocks keeps no other member running. */
    @SuppressWarnings("try") // The deferral acts through the thread.
    private void stopMembers() {
        try (Callbacks deferral = Callbacks.defer(target.platform())) {
            members.stopAll();
        }
    }

    boolean isStopped() {
        return stopCause.get() != null;
    }

    void throwIfStopped() throws ExecutionException {
        Object cause = stopCause.get();
        if (cause instanceof Throwable failure) {
            throw report(new ExecutionException(failure));
        }
        if (cause != null) {
            throw report(new CancellationException("the group was cancelled"));
        }
    }

    private <X extends Exception> X report(X thrown) {
        if (GroupMember.current(this) == null) {
            reported = true;
        }
        return thrown;
    }

    // Joining.

    @Override
    public void join() throws InterruptedException, ExecutionException {
        awaitExits(Platform.FOREVER);
        throwIfStopped();
    }

    @Override
    public void join(Duration limit) throws InterruptedException, ExecutionException, TimeoutException {
        requireNonNull(limit, "limit is null. Give a duration, or use join() for no limit.");
        if (!awaitExits(NANOSECONDS.convert(limit)) && stop(CANCELLED)) {
            throw new TimeoutException("the group's tasks did not finish within " + limit + ", and were cancelled");
        }
        throwIfStopped();
    }

    @Override
    public void close() throws ExecutionException {
        boolean interrupted = awaitExitsThroughInterrupts();
        closed = true; // Only now, since members may fork others.
        interrupted |= awaitExitsThroughInterrupts(); // Invariant 3.
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (!reported && (interrupted || stopCause.get() != CANCELLED)) {
            throwIfStopped();
        }
    }

    /** Returns false if the time ran out. */
    private boolean awaitExits(long nanos) throws InterruptedException {
        StackSpace.check();
        checkState(
                GroupMember.current(this) == null,
                "a task tried to wait for its own group, and so for itself. Call join() and close() from the producer.");
        joining.incrementAndGet();
        try {
            if (await(joiners, () -> permits.held() == 0 ? Boolean.TRUE : null, nanos) == null) {
                return false;
            }
        } finally {
            joining.decrementAndGet();
        }
        members.removeExited();
        return true;
    }

    /** Returns whether the wait was interrupted, which has cancelled the group. */
    private boolean awaitExitsThroughInterrupts() {
        boolean interrupted = false;
        while (true) {
            try {
                awaitExits(Platform.FOREVER);
                return interrupted;
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
    }
}

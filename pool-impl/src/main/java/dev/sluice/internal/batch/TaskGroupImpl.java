package dev.sluice.internal.batch;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.TaskGroup;
import dev.sluice.internal.callback.Callbacks;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.SubmitTarget;
import dev.sluice.internal.submit.Submitter;
import dev.sluice.internal.task.Callables;
import dev.sluice.internal.task.RunObserver;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.wait.EventCount;
import dev.sluice.internal.wait.SpinParkLock;
import dev.sluice.internal.wait.SplitPermits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A {@link TaskGroup}. Each member holds a unit of the quota until it has exited.
 *
 * <p>A member is listed, under the lock, only while the fate is open. Whoever seals the fate then takes the list and
 * stops each member. Only forkers change the list otherwise, so a worker takes no lock: members that have exited are
 * swept out whenever the list has grown fourfold.
 */
public final class TaskGroupImpl implements TaskGroup {

    private static final int SMALLEST_SWEEP = 256;

    /** How deep tasks run inside one another on the stack. Deeper ones wait on the heap. */
    private static final int DEEPEST_NESTING = 32;

    /**
     * Holds the innermost member, of any group, that the thread is running. It is an array so that clearing it cannot
     * fail, and leaves none of Sluice's classes on a thread that outlives them.
     */
    private static final ThreadLocal<@Nullable Object[]> RUNNING = ThreadLocal.withInitial(() -> new Object[1]);

    private final SubmitTarget target;
    private final Submitter submitter;
    private final SplitPermits permits;
    private final EventCount joiners;
    private final AtomicInteger joining = new AtomicInteger();

    /** Null while all is well; else the first failure, or {@link #cancelled}. */
    private final AtomicReference<@Nullable Object> fate = new AtomicReference<>();

    private final Object cancelled = new Object();

    /** Made beforehand, so that sealing the fate needs no memory. */
    private final Runnable stopMembers = this::stopMembers;

    private final SpinParkLock lock;

    /** In the order that they were forked. */
    private List<Member> members = new ArrayList<>();

    private int sweepAt = SMALLEST_SWEEP;

    private volatile boolean reported;
    private volatile boolean closed;

    public TaskGroupImpl(Submitter place, int inFlight) {
        checkArgument(
                inFlight >= 1,
                "inFlight is %s, but must be at least 1. A few times the pool's threads keeps them busy.",
                inFlight);
        target = place.target();
        submitter = place.forTarget(new MemberVenue());
        ExecutorContext context = target.context();
        permits = new SplitPermits(context.spinner(), () -> inFlight);
        joiners = EventCount.plain(context.platform());
        lock = new SpinParkLock(context.spinner());
    }

    @Override
    public void fork(Task task) throws InterruptedException, ExecutionException {
        requireNonNull(task, "task");
        checkState(!closed, "the group is closed. Open another with group(...).");
        StackSpace.check();
        boolean taken = permits.tryAcquire();
        Member parent = taken ? null : runningMember();
        if (parent != null) {
            parent.runInside(task);
            return;
        }
        taken = taken || awaitUnit();
        // The unit is taken and then this is read; close() does the reverse. So close() waits, or this gives up.
        if (closed || fate.get() != null) {
            if (taken) {
                leave();
            }
            throwFate();
            throw new IllegalStateException("the group was closed while a task was being forked");
        }
        Member member = launch(task);
        if (member.unsubmitted) {
            throwFate();
            requireNonNull(runningMember()).runInside(task);
        } else if (fate.get() != null) {
            member.cancelUnlessTaken(); // The group may have looked for it just before it was queued.
        }
    }

    /** Returns false, with no unit, once the fate is sealed. */
    private boolean awaitUnit() throws InterruptedException {
        return Boolean.TRUE.equals(await(
                permits.available(),
                () -> fate.get() != null ? Boolean.FALSE : permits.tryAcquire() ? Boolean.TRUE : null));
    }

    /** An interrupt cancels the group, or the {@code close()} that follows it would wait for the whole batch. */
    private @Nullable Boolean await(EventCount on, Supplier<@Nullable Boolean> attempt) throws InterruptedException {
        try {
            return on.await(attempt, Platform.FOREVER);
        } catch (InterruptedException e) {
            seal(cancelled);
            throw e;
        }
    }

    /** Hands the caller's unit to a new member, or gives it back and throws. */
    private Member launch(Task task) {
        Member member = null;
        try {
            member = new Member(submitter.<@Nullable Void>prepare(Callables.ofGroupTask(task), Deadlines.none()));
            enlist(member);
            return submitter.submitPrepared(member);
        } catch (Throwable rejected) {
            if (member == null) {
                leave();
            } else {
                member.withdraw();
            }
            throw rejected;
        }
    }

    /** Does nothing if the fate is sealed. The forker reads that next, as does the worker that takes the member. */
    private void enlist(Member member) {
        lock.lock();
        try {
            if (fate.get() == null) {
                if (members.size() >= sweepAt) {
                    sweep();
                }
                members.add(member);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Makes a new list, since storing into an object that has grown old costs the collector's barrier. */
    private void sweep() {
        List<Member> kept = new ArrayList<>(SMALLEST_SWEEP);
        for (Member member : members) {
            if (!member.hasExited) {
                kept.add(member);
            }
        }
        members = kept;
        sweepAt = Math.max(SMALLEST_SWEEP, 4 * kept.size());
    }

    /** The innermost of this group's members that the calling thread is running. */
    private @Nullable Member runningMember() {
        return ownAmong((Member) RUNNING.get()[0]);
    }

    private @Nullable Member ownAmong(@Nullable Member innermost) {
        Member member = innermost;
        while (member != null && member.group() != this) {
            member = member.outer;
        }
        return member;
    }

    /** Never throws. */
    private void seal(Object outcome) {
        if (fate.compareAndSet(null, outcome)) {
            permits.available().signalAll();
            Callbacks.run(stopMembers); // Not in the middle of a shutdownNow, which has the queued ones to hand back.
        }
    }

    private void stopMembers() {
        lock.lock();
        List<Member> listed = members;
        members = List.of();
        lock.unlock();
        for (int i = 0; i < listed.size(); i++) { // An iterator would be allocated.
            try {
                listed.get(i).stop();
            } catch (OutOfMemoryError e) {
                // It may still be queued. The worker that gets to it reads the fate.
            }
        }
    }

    private void leave() {
        permits.release(1);
        if (joining.get() > 0 && permits.held() == 0) {
            joiners.signalAll();
        }
    }

    @Override
    public void cancel() {
        StackSpace.check();
        seal(cancelled);
    }

    @Override
    public void join() throws InterruptedException, ExecutionException {
        awaitExits();
        throwFate();
    }

    private void awaitExits() throws InterruptedException {
        StackSpace.check();
        checkState(
                runningMember() == null,
                "a task tried to wait for its own group, and so for itself. Call join() and close() from the producer.");
        joining.incrementAndGet();
        try {
            await(joiners, () -> permits.held() == 0 ? Boolean.TRUE : null);
        } finally {
            joining.decrementAndGet();
        }
        lock.lock();
        try {
            if (!members.isEmpty()) {
                members.removeIf(member -> member.hasExited);
            }
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void close() throws ExecutionException {
        boolean interrupted = awaitExitsCancellingOnInterrupt();
        closed = true; // Only now, since tasks may fork others.
        interrupted |= awaitExitsCancellingOnInterrupt();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (!reported && (interrupted || fate.get() != cancelled)) {
            throwFate();
        }
    }

    private boolean awaitExitsCancellingOnInterrupt() {
        boolean interrupted = false;
        while (true) {
            try {
                awaitExits();
                return interrupted;
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
    }

    private void throwFate() throws ExecutionException {
        Object outcome = fate.get();
        if (outcome instanceof Throwable failure) {
            throw report(new ExecutionException(failure));
        }
        if (outcome != null) {
            throw report(new CancellationException("the group was cancelled"));
        }
    }

    /** A task that forks is told too, but it is the producer who must not miss it. */
    private <X extends Exception> X report(X thrown) {
        if (runningMember() == null) {
            reported = true;
        }
        return thrown;
    }

    /** The pool or lane, as a member that is being forked meets it. */
    private final class MemberVenue extends ForwardingSubmitTarget {

        MemberVenue() {
            super(target);
        }

        @Override
        public AdmissionResult admitNew(Runnable task) {
            return noted(task, super.admitNew(task));
        }

        @Override
        public AdmissionResult admit(Runnable task) {
            return noted(task, super.admit(task));
        }

        @Override
        public @Nullable AdmissionResult awaitRoom(Runnable task, long nanos) throws InterruptedException {
            AdmissionResult result = ((Member) task).awaitRoom(nanos);
            return result == null ? null : noted(task, result);
        }

        private AdmissionResult noted(Runnable task, AdmissionResult result) {
            Member member = (Member) task;
            boolean refused = result.reason() != null;
            if (member.refused != refused) { // Seldom so, and a worker may have its cache line by now.
                member.refused = refused;
            }
            return result;
        }
    }

    private final class Member extends TaskFuture<@Nullable Void> {

        /** Read in a race by a sweep, which at worst keeps the member until the next one. */
        boolean hasExited;

        /** Set by its forker if the pool never got it. Its cancellation is then no failure of the group. */
        boolean unsubmitted;

        /** Whether its last admission was refused. A reject handler then has it, or has passed it on. */
        volatile boolean refused;

        /** The member that its thread was running when this one started. */
        @Nullable
        Member outer;

        /** Its thread's value of {@link #RUNNING}, once it has started. */
        private @Nullable Object @Nullable [] running;

        /** Written before the fate is read; {@link #stop} does the reverse. So one of the two stops it. */
        private volatile @Nullable Thread runner;

        /** Whether it runs where a reject handler has put it, and not on one of the pool's workers. */
        private boolean onBorrowedThread;

        /** Its forker, while that waits for room in the pool. Guarded by this member's monitor. */
        private @Nullable Thread blockedForker;

        /** Whether {@link #stop} has interrupted a forker or a borrowed thread that was not interrupted already. */
        private boolean interruptIsOurs;

        /** Used only by its own thread, in {@link #runInside}. */
        private int nesting;

        private @Nullable Deque<Task> deferred;

        Member(Callable<@Nullable Void> work) {
            super(work, target);
        }

        TaskGroupImpl group() {
            return TaskGroupImpl.this;
        }

        void withdraw() {
            unsubmitted = true;
            cancelUnqueued();
        }

        /** For a reject handler that blocks. The verdict is "accepted" also if the group has taken the task back. */
        @Nullable
        AdmissionResult awaitRoom(long nanos) throws InterruptedException {
            if (runningMember() != null) { // A member must not wait: every thread may be held by one that waits too.
                withdraw();
                return AdmissionResult.ACCEPTED;
            }
            synchronized (this) {
                blockedForker = Thread.currentThread();
            }
            try {
                if (fate.get() == null) { // The fate may have been sealed before the forker could be found.
                    return target.awaitRoom(this, nanos);
                }
            } catch (InterruptedException e) {
                // If the flag is set again there were two interrupts, and one was somebody else's.
                if (!stopBlocking() || Thread.interrupted()) {
                    seal(cancelled);
                    throw e;
                }
            } finally {
                if (stopBlocking()) {
                    Thread.interrupted();
                }
            }
            withdraw();
            target.context().recordEnding(Ending.CANCELLED);
            return AdmissionResult.ACCEPTED;
        }

        /** Returns true, once, if {@link #stop} has interrupted the wait. */
        private synchronized boolean stopBlocking() {
            boolean interrupted = blockedForker != null && interruptIsOurs;
            blockedForker = null;
            if (interrupted) {
                interruptIsOurs = false;
            }
            return interrupted;
        }

        /** Runs a task that this member has forked and that has found no room, as a part of this member. */
        void runInside(Task task) throws ExecutionException {
            throwFate();
            if (nesting == DEEPEST_NESTING) {
                deferred = deferred == null ? new ArrayDeque<>() : deferred;
                deferred.push(task);
                return;
            }
            nesting++;
            try {
                for (Task now = task;
                        now != null && fate.get() == null;
                        now = deferred == null ? null : deferred.poll()) {
                    now.run();
                }
            } catch (Throwable thrown) {
                seal(thrown);
            } finally {
                nesting--;
            }
            throwFate();
        }

        /** Called once, after the fate has been sealed. */
        void stop() {
            synchronized (this) {
                if (blockedForker != null && !blockedForker.isInterrupted()) {
                    interruptIsOurs = true;
                    blockedForker.interrupt(); // The only way to end a wait inside a queue of the user's.
                }
            }
            Thread thread = runner;
            if (thread == null) {
                cancelUnlessTaken();
                return;
            }
            if (onBorrowedThread) {
                boolean interrupts = !thread.isInterrupted();
                interruptIsOurs = interrupts; // Published by the cancel.
                cancelNow(interrupts);
            } else {
                cancelNow(true);
            }
        }

        /**
         * Leaves alone a member that somebody has just taken from the queue. A worker will read the fate, and {@code
         * shutdownNow} must be able to hand the work back.
         */
        void cancelUnlessTaken() {
            if (target.remove(this, Ending.CANCELLED) || refused) {
                cancelUnqueued();
            }
        }

        @Override
        protected boolean beforeRun(@Nullable RunObserver observer) {
            try {
                running = RUNNING.get();
            } catch (OutOfMemoryError e) { // A thread's first use of a ThreadLocal allocates.
                seal(e);
                return false;
            }
            outer = (Member) running[0];
            running[0] = this;
            onBorrowedThread = observer == null || !observer.isWorkerOf(target);
            runner = Thread.currentThread();
            return fate.get() == null;
        }

        /** One that never started exits at once, and not behind users' callbacks, which may be waiting for the group. */
        @Override
        protected boolean hasUserCallbacks() {
            return runner != null;
        }

        /** As soon as the future has ended, since a task that is past its deadline may take long to exit. */
        @Override
        protected void onDone(@Nullable RunObserver observer) {
            sealIfFailed();
            super.onDone(observer);
        }

        private void sealIfFailed() {
            Throwable failure;
            try {
                failure = unsubmitted || fate.get() != null ? null : failureOrCancellation();
            } catch (OutOfMemoryError e) {
                failure = e;
            }
            if (failure != null) {
                seal(failure);
            }
        }

        @Override
        protected void afterExit() {
            sealIfFailed(); // Whoever ended the future may not have got that far, and join() must find the fate sealed.
            if (running != null) {
                running[0] = outer;
                // A borrowed thread is most likely the producer's. A member further out needs the interrupt, though.
                if (onBorrowedThread && isCancelled() && interruptIsOurs && ownAmong(outer) == null) {
                    Thread.interrupted();
                }
                outer = null;
                deferred = null;
            }
            hasExited = true;
            leave();
        }
    }
}

package dev.sluice.internal.layer;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.sluice.api.Deadlines;
import dev.sluice.api.TaskGroup;
import dev.sluice.internal.pool.Intake;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Running;
import dev.sluice.internal.task.Endings;
import dev.sluice.internal.task.Referee;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.task.Work;
import dev.sluice.internal.wait.Platform;
import dev.sluice.internal.wait.Waiters;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link TaskGroup}. Each member holds a unit of the quota until it has exited.
 *
 * <p>There is no list of members. Whoever seals the fate then looks for them, in the queues and on the workers. A member
 * that is on its way to either is there before it reads the fate, so one of the two cancels it.
 */
public final class Group implements TaskGroup {

    private final Intake intake;
    private final StreamQuota quota;
    private final Waiters joiners;
    private final AtomicInteger joining = new AtomicInteger();
    private final Manager manager;

    /** Members that are running where a reject handler has put them, and not on a worker. */
    private final Set<Member> strays = ConcurrentHashMap.newKeySet();

    /** Null while all is well; else the first failure, or {@link #cancelled}. */
    private final AtomicReference<@Nullable Object> fate = new AtomicReference<>();

    private final Object cancelled = new Object();
    private final Thread opener = Thread.currentThread();

    /** Used only by the opener, which is thus spared a search of the workers each time that it meets the bound. */
    private int membersOnOpener;

    private volatile boolean reported;
    private volatile boolean closed;

    public Group(Intake intake, int inFlight) {
        checkArgument(
                inFlight >= 1,
                "inFlight is %s, but must be at least 1. A few times the pool's threads keeps them busy.",
                inFlight);
        this.intake = intake;
        manager = intake.venue().desk().manager();
        quota = new StreamQuota(manager, () -> inFlight);
        joiners = Waiters.plain(manager.platform());
    }

    @Override
    public void fork(Task task) throws InterruptedException, ExecutionException {
        requireNonNull(task, "task");
        checkState(!closed, "the group is closed. Open another with group(...).");
        boolean taken = quota.tryTake();
        if (!taken && isOwnThread()) {
            runInParent(task);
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
        if (fate.get() != null) {
            member.cancel(true);
        }
    }

    /** Returns false, with no unit, once the fate is sealed. */
    private boolean awaitUnit() throws InterruptedException {
        return Boolean.TRUE.equals(
                await(quota.room(), () -> fate.get() != null ? Boolean.FALSE : quota.tryTake() ? Boolean.TRUE : null));
    }

    /** An interrupt cancels the group, or the {@code close()} that follows it would wait for the whole batch. */
    private @Nullable Boolean await(Waiters on, Supplier<@Nullable Boolean> attempt) throws InterruptedException {
        try {
            return on.await(attempt, Platform.FOREVER);
        } catch (InterruptedException e) {
            cancel();
            throw e;
        }
    }

    /** A member must not wait for a unit: every unit may be held by a member that is waiting too. */
    private void runInParent(Task task) throws ExecutionException {
        throwFate();
        try {
            task.run();
        } catch (Throwable thrown) {
            seal(thrown);
            throwFate();
        }
    }

    /** Hands the caller's unit to a new member, or gives it back and throws. */
    private Member launch(Task task) {
        Member member = null;
        try {
            member = new Member(intake.<@Nullable Void>prepare(Work.ofGroupTask(task), Deadlines.none()));
            return intake.launch(member);
        } catch (RuntimeException | Error rejected) {
            if (member == null) {
                leave();
            } else {
                member.rejected = true;
                member.drop();
            }
            throw rejected;
        }
    }

    private boolean isMember(Runnable task) {
        return task instanceof Member member && member.group() == this;
    }

    private Stream<Member> running() {
        Stream<Runnable> onWorkers = manager.running().map(Running::task).filter(this::isMember);
        return Stream.concat(onWorkers.map(Member.class::cast), strays.stream());
    }

    private boolean isOwnThread() {
        Thread self = Thread.currentThread();
        return self == opener ? membersOnOpener > 0 : running().anyMatch(member -> member.runner == self);
    }

    private void seal(Object outcome) {
        if (fate.compareAndSet(null, outcome)) {
            quota.room().signalAll();
            running().forEach(member -> member.cancel(true));
            manager.removals().removeIf(this::isMember, member -> {
                Endings.abandon(member);
                return ((Member) member).endingElsewhere();
            });
        }
    }

    private void leave() {
        quota.giveBack(1);
        if (joining.get() > 0 && quota.held() == 0) {
            joiners.signalAll();
        }
    }

    @Override
    public void cancel() {
        seal(cancelled);
    }

    @Override
    public void join() throws InterruptedException, ExecutionException {
        awaitExits();
        throwFate();
    }

    private void awaitExits() throws InterruptedException {
        checkState(
                !isOwnThread(),
                "a task tried to wait for its own group, and so for itself. Call join() and close() from the producer.");
        joining.incrementAndGet();
        try {
            await(joiners, () -> quota.held() == 0 ? Boolean.TRUE : null);
        } finally {
            joining.decrementAndGet();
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
        if (outcome != null) {
            // A task that forks is told too, but it is the producer who must not miss it.
            if (!isOwnThread()) {
                reported = true;
            }
            if (outcome instanceof Throwable failure) {
                throw new ExecutionException(failure);
            }
            throw new CancellationException("the group was cancelled");
        }
    }

    private final class Member extends TaskFuture<@Nullable Void> {

        /** Set, and then dropped, by a forker that has the member to itself. */
        boolean rejected;

        /** Only compared with the reader's own thread, which sees its own write. */
        @Nullable
        Thread runner;

        private boolean stray;
        private boolean foundInterrupted;

        Member(Callable<@Nullable Void> work) {
            super(work, intake.venue());
        }

        Group group() {
            return Group.this;
        }

        @Override
        protected boolean enter(@Nullable Referee watching) {
            Thread self = Thread.currentThread();
            runner = self;
            if (self == opener) {
                membersOnOpener++;
            }
            if (watching == null || !watching.isWorkerOf(intake.venue())) {
                stray = true;
                foundInterrupted = self.isInterrupted();
                strays.add(this);
            }
            return fate.get() == null;
        }

        /** As soon as the future has ended, since a task that is past its deadline may take long to exit. */
        @Override
        protected void finish(@Nullable Referee watching) {
            sealIfFailed();
            super.finish(watching);
        }

        private void sealIfFailed() {
            Throwable failure = rejected || fate.get() != null ? null : failureOrCancellation();
            if (failure != null) {
                seal(failure);
            }
        }

        @Override
        protected void exited() {
            sealIfFailed(); // Whoever ended the future may not have got that far, and join() must find the fate sealed.
            if (runner == opener) {
                membersOnOpener--;
            }
            runner = null;
            if (stray) {
                strays.remove(this);
                if (isCancelled() && !foundInterrupted && !isOwnThread()) {
                    Thread.interrupted(); // The thread was only borrowed, and is most likely the producer's.
                }
            }
            leave();
        }
    }
}

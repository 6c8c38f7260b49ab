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
import dev.sluice.internal.task.FutureHost;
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
    private final Quota quota;
    private final Waiters joiners;
    private final AtomicInteger joining = new AtomicInteger();
    private final Manager manager;

    /** Members that are running where a reject handler has put them, and not on a worker. */
    private final Set<Member> strays = ConcurrentHashMap.newKeySet();

    /** Null while all is well; else the first failure, or {@link #cancelled}. */
    private final AtomicReference<@Nullable Object> fate = new AtomicReference<>();

    private final Object cancelled = new Object();
    private volatile boolean reported;
    private volatile boolean closed;

    public Group(Intake intake, int inFlight) {
        checkArgument(
                inFlight >= 1,
                "inFlight is %s, but must be at least 1. A few times the pool's threads keeps them busy.",
                inFlight);
        this.intake = intake;
        manager = intake.venue().desk().manager();
        quota = new Quota(manager, () -> inFlight);
        joiners = Waiters.plain(manager.platform());
    }

    @Override
    public void fork(Task task) throws InterruptedException, ExecutionException {
        requireNonNull(task, "task");
        checkState(!closed, "the group is closed. Open another with group(...).");
        boolean taken = quota.tryTake()
                || Boolean.TRUE.equals(quota.room()
                        .await(
                                () -> fate.get() != null ? Boolean.FALSE : quota.tryTake() ? Boolean.TRUE : null,
                                Platform.FOREVER));
        // The unit is taken and then this is read; close() does the reverse. So close() waits, or this gives up.
        if (closed || fate.get() != null) {
            if (taken) {
                leave();
            }
            throwFate();
            throw new IllegalStateException("the group was closed while a task was being forked");
        }
        Member member = intake.newFuture(Work.ofGroupTask(task), Deadlines.none(), Member::new);

        try {
            var unused = intake.launch(member);
            if (fate.get() != null) {
                member.cancel(true);
            }
        } catch (RuntimeException | Error rejected) {
            member.rejected = true;
            member.drop();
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
        return running().anyMatch(member -> member.runner == Thread.currentThread());
    }

    private void seal(Object outcome) {
        if (fate.compareAndSet(null, outcome)) {
            quota.room().signalAll();
            running().forEach(member -> member.cancel(true));
            manager.removeIf(this::isMember, member -> {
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
            joiners.await(() -> quota.held() == 0 ? Boolean.TRUE : null, Platform.FOREVER);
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
                cancel();
            }
        }
    }

    private void throwFate() throws ExecutionException {
        Object outcome = fate.get();
        if (outcome != null) {
            // A task that forks is told too, but it is the producer who must not miss it.
            reported |= !isOwnThread();
            if (outcome instanceof Throwable failure) {
                throw new ExecutionException(failure);
            }
            throw new CancellationException("the group was cancelled");
        }
    }

    private final class Member extends TaskFuture<Boolean> {

        /** Set, and then dropped, by a forker that has the member to itself. */
        boolean rejected;

        /** Only compared with the reader's own thread, which sees its own write. */
        @Nullable
        Thread runner;

        private boolean stray;

        Member(Callable<Boolean> work, FutureHost host) {
            super(work, host);
        }

        Group group() {
            return Group.this;
        }

        @Override
        protected boolean enter(@Nullable Referee watching) {
            boolean onWorker = watching != null && watching.isWorkerOf(intake.venue());
            runner = Thread.currentThread();
            stray = !onWorker && strays.add(this);
            return fate.get() == null;
        }

        /** As soon as the future has ended, since a task that is past its deadline may take long to exit. */
        @Override
        protected void finish(@Nullable Referee watching) {
            Throwable failure = rejected ? null : failureOrCancellation();
            if (failure != null) {
                seal(failure);
            }
        }

        @Override
        protected void exited() {
            finish(null); // Whoever ended the future may not have got that far, and join() must find the fate sealed.
            runner = null;
            if (stray) {
                strays.remove(this);
            }
            leave();
        }
    }
}

package dev.sluice.internal.layer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.pool.Account;
import dev.sluice.internal.pool.Desk;
import dev.sluice.internal.pool.Layer;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Relay;
import dev.sluice.internal.pool.Shift;
import dev.sluice.internal.pool.Times;
import dev.sluice.internal.pool.Venue;
import dev.sluice.internal.pool.Verdict;
import dev.sluice.internal.task.Endings;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What lanes, levels, keyed executors and timers share: a bound, a life cycle and books. A subclass says where tasks
 * wait, and in what order they go.
 *
 * <p>A task holds one unit of the quota from before it is put in until after it has been counted. A submitter takes its
 * unit and then reads the state; whoever ends this branch or its pool changes the state and then reads the quota. So
 * nothing ends around an accepted task. {@code shutdownNow} can empty the branch just before a task is put in, so the
 * submitter looks once more afterwards, and takes its task back.
 */
public abstract class Branch implements Layer {

    /** How an attempt to put a task in went. */
    enum Room {
        TAKEN,
        FULL,
        /** A unit of the quota has been taken all the same, and must be given back. */
        CLOSED
    }

    final Manager manager;
    final Desk desk;
    final Quota quota;
    private final CountDownLatch ended = new CountDownLatch(1);

    /** This branch's own state. Its pool's may be further on. */
    private final AtomicReference<PoolState> state = new AtomicReference<>(PoolState.RUNNING);

    /** Threads that may be telling the listeners of a new state. TERMINATED waits for them, so it is heard last. */
    private final AtomicInteger announcing = new AtomicInteger();

    private volatile @Nullable Thread ending;

    Branch(Manager manager, String name, UnaryOperator<PoolConfig> overlay) {
        this.manager = manager;
        desk = new Desk(manager, name, overlay);
        quota = newQuota();
    }

    /** Called before the subclass is whole. */
    Quota newQuota() {
        return new StreamQuota(manager, this::bound);
    }

    /** The most tasks that may be unfinished. */
    abstract long bound();

    /** The capacity and {@code extra} more places, or no bound if the capacity has none. */
    static long boundOf(PoolConfig config, int extra) {
        return config.queueCapacity() == PoolConfig.UNBOUNDED ? Long.MAX_VALUE : (long) config.queueCapacity() + extra;
    }

    abstract Relay relay();

    /** Called whenever this is found to have been shut down, which may be more than once. */
    void closing() {}

    /** Lists this with its pool. Called once it is whole. */
    final void open() {
        manager.layers().add(name(), this);
    }

    // Admission.

    final Room reserve() {
        return roomIf(quota.tryTake());
    }

    /** For a caller that holds a lock. */
    final Room reserveAtOnce() {
        return roomIf(quota.tryTakeAtOnce());
    }

    private Room roomIf(boolean taken) {
        return !taken ? Room.FULL : isOpen() ? Room.TAKEN : Room.CLOSED;
    }

    /**
     * The verdict on a task, once the attempt to put it in is over.
     *
     * @param takeBack takes the task out again, unless somebody else has
     */
    final Verdict verdict(Room room, BooleanSupplier takeBack) {
        if (room == Room.TAKEN) {
            boolean stopping = isStopping();
            Throwable noThread = stopping ? null : manager.ensureWorker();
            if ((!stopping && noThread == null) || !takeBack.getAsBoolean()) {
                return Verdict.ACCEPTED;
            }
            release(1);
            return new Verdict(stopping ? RejectReason.SHUTDOWN : RejectReason.NO_THREAD, 0, noThread);
        }
        if (room == Room.CLOSED) {
            release(1);
        }
        return new Verdict(
                isOpen() ? RejectReason.FULL : RejectReason.SHUTDOWN,
                desk.ledger().active(),
                null);
    }

    final @Nullable Verdict awaitRoom(Venue venue, Runnable task, long nanos) throws InterruptedException {
        return quota.room().await(() -> venue.admit(task).unlessFull(), nanos);
    }

    // Endings.

    /** Runs a task that has just been taken, on a worker. */
    final void run(Shift shift, Runnable task, Account account) {
        if (shift.enter(this) && isStopping()) { // shutdownNow may have come before this thread could be found.
            Thread.currentThread().interrupt();
        }
        shift.run(task, account);
    }

    /** Counts a task that has been taken out. */
    final void discharge(Ending ending) {
        desk.count(ending);
        release(1);
    }

    /** Gives quota back away from a worker, where nothing else would notice that the pool may be idle or done. */
    final void release(long count) {
        giveBack(count);
        relay().withdrawIfVain();
        manager.queueShrank();
    }

    void giveBack(long count) {
        quota.giveBack(count);
        endIfDone();
    }

    // Life cycle.

    final boolean isOpen() {
        return state.get() == PoolState.RUNNING && manager.isRunning();
    }

    final boolean isStopping() {
        return state.get() == PoolState.STOP || manager.isStopping();
    }

    public final void shutdown() {
        advanceTo(PoolState.SHUTDOWN);
        endIfDone();
    }

    public final List<Runnable> shutdownNow() {
        advanceTo(PoolState.STOP);
        manager.interruptWorkersIn(this);
        List<Runnable> unrun = new ArrayList<>();
        removeAll(task -> Endings.handBack(task, unrun));
        endIfDone();
        return unrun;
    }

    @Override
    public final void poolChanged() {
        if (!manager.isRunning()) {
            advanceTo(manager.isStopping() ? PoolState.STOP : PoolState.SHUTDOWN);
            endIfDone();
        }
        quota.room().signalAll();
        relay().signalIfTasks();
        relay().withdrawIfVain();
    }

    /** The caller follows this with {@link #endIfDone}, which it may have held up. */
    private void advanceTo(PoolState target) {
        announcing.incrementAndGet();
        boolean advanced = state.getAndUpdate(now -> now.compareTo(target) < 0 ? target : now)
                        .compareTo(target)
                < 0;
        if (advanced) {
            quota.room().signalAll();
            desk.listeners().stateChanged(target);
        }
        announcing.decrementAndGet();
        if (advanced && target == PoolState.SHUTDOWN) {
            closing();
        }
    }

    private void endIfDone() {
        if (state.get() != PoolState.RUNNING
                && announcing.get() == 0
                && quota.held() == 0
                && state.getAndSet(PoolState.TERMINATED) != PoolState.TERMINATED) {
            manager.layers().remove(this);
            ending = Thread.currentThread();
            desk.listeners().stateChanged(PoolState.TERMINATED);
            ending = null;
            ended.countDown();
        }
    }

    public final boolean awaitTermination(long nanos) throws InterruptedException {
        return ended.getCount() == 0 || ended.await(nanos, NANOSECONDS);
    }

    /** Whether termination would wait for the caller: one of this branch's tasks, or its last listener. */
    public final boolean isOwnThread() {
        Thread self = Thread.currentThread();
        return self == ending || manager.running().anyMatch(task -> task.thread() == self && task.desk() == desk);
    }

    // Figures.

    @Override
    public final long unfinished() {
        return quota.held();
    }

    @Override
    public final long queued() {
        return Math.max(0, quota.held() - desk.ledger().active() - scheduled());
    }

    @Override
    public long scheduled() {
        return 0;
    }

    @Override
    public boolean isBusy() {
        return quota.held() > 0;
    }

    @Override
    public final Desk desk() {
        return desk;
    }

    @Override
    public final String name() {
        return desk.name();
    }

    @Override
    public final PoolState state() {
        return state.get();
    }

    @Override
    public final PoolConfig config() {
        return desk.config();
    }

    @Override
    public final PoolStats stats() {
        return desk.ledger().read(state(), this, Times.of(this));
    }

    @Override
    public final void addListener(PoolListener listener) {
        desk.listeners().add(requireNonNull(listener, "listener"));
    }

    @Override
    public final void removeListener(PoolListener listener) {
        desk.listeners().remove(listener);
    }

    @Override
    public final String toString() {
        return "\"" + name() + "\"[" + state() + ", " + unfinished() + " unfinished]";
    }
}

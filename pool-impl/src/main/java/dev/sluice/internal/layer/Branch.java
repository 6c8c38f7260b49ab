package dev.sluice.internal.layer;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.pool.Account;
import dev.sluice.internal.pool.Desk;
import dev.sluice.internal.pool.Layer;
import dev.sluice.internal.pool.Lifecycle;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Relay;
import dev.sluice.internal.pool.Shift;
import dev.sluice.internal.pool.Times;
import dev.sluice.internal.pool.Venue;
import dev.sluice.internal.pool.Verdict;
import dev.sluice.internal.task.Callbacks;
import dev.sluice.internal.task.Endings;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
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
    private final Lifecycle lifecycle;

    /** This branch's own state. Its pool's may be further on. */
    private final AtomicReference<PoolState> state = new AtomicReference<>(PoolState.RUNNING);

    /** Whether this has been shut down, and its last task is over. */
    private volatile boolean drained;

    Branch(Manager manager, String name, UnaryOperator<PoolConfig> overlay) {
        this.manager = manager;
        desk = new Desk(manager, name, overlay);
        quota = newQuota();
        lifecycle = new BranchLifecycle();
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
            if ((!stopping && noThread == null) || !tryTakeBack(takeBack)) {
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

    private boolean tryTakeBack(BooleanSupplier takeBack) {
        try {
            return takeBack.getAsBoolean();
        } catch (Error noMemory) { // It stays in, and may never run, so its submitter must hear.
            lifecycle.leftTaskBehind();
            throw noMemory;
        }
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
        endIfDone();
    }

    /** Counts a task that has been taken out. */
    final void discharge(Ending ending) {
        desk.count(ending);
        release(1);
    }

    /** Has {@code ender} end a task that has been taken out, and counts it. Its callbacks find its place free. */
    @SuppressWarnings("try") // The deferral acts through the thread.
    final void discharge(Runnable task, Function<Runnable, Ending> ender) {
        try (Callbacks deferral = Callbacks.defer(manager.platform())) {
            try {
                desk.end(task, ender);
            } finally {
                release(1);
            }
        }
    }

    /** Gives quota back away from a worker, where nothing else would notice that the pool may be idle or done. */
    final void release(long count) {
        giveBack(count);
        endIfDone();
        relay().withdrawIfVain();
        manager.capacityFreed();
    }

    /** A worker follows this with {@link #endIfDone} once its task's future has ended, since that runs listeners. */
    void giveBack(long count) {
        quota.giveBack(count);
    }

    // Life cycle.

    final boolean isOpen() {
        return state.get() == PoolState.RUNNING && manager.isRunning();
    }

    final boolean isStopping() {
        return state.get() == PoolState.STOP || manager.isStopping();
    }

    public final void shutdown() {
        lifecycle.shutdown();
    }

    public final List<Runnable> shutdownNow() {
        return lifecycle.shutdownNow(null);
    }

    @Override
    public final void poolChanged() {
        if (!manager.isRunning()) {
            lifecycle.follow(manager.isStopping() ? PoolState.STOP : PoolState.SHUTDOWN);
        }
        quota.room().signalAll();
        relay().signalIfTasks();
        relay().withdrawIfVain();
    }

    @Override
    public final void recover() {
        lifecycle.repeat(state());
    }

    final void endIfDone() {
        if (isDrained()) {
            lifecycle.attempt();
            manager.capacityFreed();
        }
    }

    /** Once that is so, it also takes this off its pool's list. */
    private boolean isDrained() {
        if (!drained && state.get() != PoolState.RUNNING && quota.held() == 0) {
            manager.layers().remove(this);
            drained = true; // Second, since whoever sees it goes on to tell the pool.
        }
        return drained;
    }

    public final boolean awaitTermination(long nanos) throws InterruptedException {
        return lifecycle.awaitFinish(nanos);
    }

    public final boolean isTerminated() {
        if (state() != PoolState.RUNNING) {
            lifecycle.catchUp();
        }
        return state() == PoolState.TERMINATED;
    }

    /** Whether termination would wait for the caller: one of this branch's tasks, or a callback of its shutdown. */
    public final boolean isOwnThread() {
        Thread self = Thread.currentThread();
        return lifecycle.isInCallback()
                || manager.running().anyMatch(task -> task.thread() == self && task.desk() == desk);
    }

    private final class BranchLifecycle extends Lifecycle {
        BranchLifecycle() {
            super(manager.platform(), desk.listeners(), manager.recovery());
        }

        @Override
        protected boolean advanceTo(PoolState target) {
            for (PoolState now = state.get(); now.compareTo(target) < 0; now = state.get()) {
                if (state.compareAndSet(now, target)) {
                    return true;
                }
            }
            return false;
        }

        @Override
        protected void applyState() {
            quota.room().signalAll();
            if (state() == PoolState.SHUTDOWN) {
                closing();
            }
            endIfDone();
        }

        @Override
        protected void stopTasks(List<Runnable> unrun) {
            manager.interruptWorkersIn(Branch.this);
            removeAll(task -> Endings.handBack(task, unrun));
        }

        @Override
        protected boolean isShutDown() {
            return isDrained();
        }

        @Override
        protected boolean tryEnd() {
            return true;
        }

        @Override
        protected void terminated() {
            state.set(PoolState.TERMINATED);
        }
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

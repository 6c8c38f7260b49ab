package dev.sluice.internal.lane;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.callback.Callbacks;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.executor.EndingRecorder;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.Lifecycle;
import dev.sluice.internal.executor.SubmitTarget;
import dev.sluice.internal.pool.ChildExecutor;
import dev.sluice.internal.pool.ParentPool;
import dev.sluice.internal.submit.Submitter;
import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.wait.Permits;
import dev.sluice.internal.wait.SplitPermits;
import dev.sluice.internal.worker.WorkerHandle;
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
public abstract class AbstractChildExecutor implements ChildExecutor {

    /** How an attempt to put a task in went. */
    public enum Reservation {
        TAKEN,
        FULL,
        /** A unit of the quota has been taken all the same, and must be given back. */
        CLOSED
    }

    protected final ParentPool pool;
    protected final ExecutorContext context;
    protected final Permits permits;
    private final Lifecycle lifecycle;

    /** This branch's own state. Its pool's may be further on. */
    private final AtomicReference<PoolState> state = new AtomicReference<>(PoolState.RUNNING);

    /** Whether this has been shut down, and its last task is over. */
    private volatile boolean drained;

    protected AbstractChildExecutor(ParentPool pool, String name, UnaryOperator<PoolConfig> overlay) {
        this.pool = pool;
        context = new ExecutorContext(pool.context(), name, overlay);
        permits = newPermits();
        lifecycle = new BranchLifecycle();
    }

    /** Called before the subclass is whole. */
    protected Permits newPermits() {
        return new SplitPermits(context.platform(), this::bound);
    }

    /** The most tasks that may be unfinished. */
    protected abstract long bound();

    /** The capacity and {@code extra} more places, or no bound if the capacity has none. */
    protected static long boundOf(PoolConfig config, int extra) {
        return config.queueCapacity() == PoolConfig.UNBOUNDED ? Long.MAX_VALUE : (long) config.queueCapacity() + extra;
    }

    protected abstract LaneDispatcher dispatcher();

    /** Called whenever this is found to have been shut down, which may be more than once. */
    protected void onShutdown() {}

    /** Lists this with its pool. Called once it is whole. */
    protected final void open() {
        pool.register(this);
    }

    // Admission.

    protected final Reservation reserve() {
        return roomIf(permits.tryAcquire());
    }

    /** For a caller that holds a lock. */
    protected final Reservation reserveAtOnce() {
        return roomIf(permits.tryAcquireAtOnce());
    }

    private Reservation roomIf(boolean taken) {
        return !taken ? Reservation.FULL : isOpen() ? Reservation.TAKEN : Reservation.CLOSED;
    }

    /**
     * The verdict on a task, once the attempt to put it in is over.
     *
     * @param takeBack takes the task out again, unless somebody else has
     */
    protected final AdmissionResult confirm(Reservation room, BooleanSupplier takeBack) {
        if (room == Reservation.TAKEN) {
            boolean stopping = isStopping();
            Throwable noThread = stopping ? null : pool.ensureWorker();
            if ((!stopping && noThread == null) || !tryTakeBack(takeBack)) {
                return AdmissionResult.ACCEPTED;
            }
            releaseAndSignal(1);
            return new AdmissionResult(stopping ? RejectReason.SHUTDOWN : RejectReason.NO_THREAD, 0, noThread);
        }
        if (room == Reservation.CLOSED) {
            releaseAndSignal(1);
        }
        return new AdmissionResult(
                isOpen() ? RejectReason.FULL : RejectReason.SHUTDOWN,
                context.counters().active(),
                null);
    }

    private boolean tryTakeBack(BooleanSupplier takeBack) {
        try {
            return takeBack.getAsBoolean();
        } catch (Error noMemory) { // It stays in, and may never run, so its submitter must hear.
            lifecycle.taskLeftBehind();
            throw noMemory;
        }
    }

    protected final @Nullable AdmissionResult awaitRoom(SubmitTarget target, Runnable task, long nanos)
            throws InterruptedException {
        return permits.available().await(() -> target.admit(task).unlessFull(), nanos);
    }

    // Endings.

    /** Runs a task that has just been taken, on a worker. */
    protected final void run(WorkerHandle worker, Runnable task, EndingRecorder recorder) {
        if (worker.enterScope(this)) {
            dispatcher().signalIfTasks(); // Before the task runs, since it may block.
            if (isStopping()) { // shutdownNow may have sent its interrupts before this worker was in the scope.
                Thread.currentThread().interrupt();
            }
        }
        context.counters().countStartOnWorker();
        worker.run(task, recorder);
        tryTerminate();
    }

    /** Counts a task that has been taken out. */
    protected final void endRemoved(Ending ending) {
        context.recordEnding(ending);
        releaseAndSignal(1);
    }

    /** Has {@code ender} end a task that has been taken out, and counts it. Its callbacks find its place free. */
    @SuppressWarnings("try") // The deferral acts through the thread.
    protected final void endRemoved(Runnable task, Function<Runnable, Ending> ender) {
        try (Callbacks deferral = Callbacks.defer(context.platform())) {
            try {
                context.end(task, ender);
            } finally {
                releaseAndSignal(1);
            }
        }
    }

    /** Gives quota back away from a worker, where nothing else would notice that the pool may be idle or done. */
    protected final void releaseAndSignal(long count) {
        releasePermits(count);
        tryTerminate();
        dispatcher().withdrawIfUseless();
        pool.capacityFreed();
    }

    /** A worker follows this with {@link #tryTerminate} once its task's future has ended, since that runs listeners. */
    protected void releasePermits(long count) {
        permits.release(count);
    }

    // Life cycle.

    protected final boolean isOpen() {
        return state.get() == PoolState.RUNNING && context.poolControl().isRunning();
    }

    protected final boolean isStopping() {
        return state.get() == PoolState.STOP || context.poolControl().isStopping();
    }

    public final void shutdown() {
        lifecycle.shutdown();
    }

    public final List<Runnable> shutdownNow() {
        return lifecycle.shutdownNow(null);
    }

    @Override
    public final void poolChanged() {
        if (!context.poolControl().isRunning()) {
            lifecycle.moveTo(context.poolControl().isStopping() ? PoolState.STOP : PoolState.SHUTDOWN);
        }
        permits.available().signalAll();
        dispatcher().signalIfTasks();
        dispatcher().withdrawIfUseless();
    }

    @Override
    public final void recover() {
        lifecycle.recover(state());
    }

    protected final void tryTerminate() {
        if (isDrained()) {
            lifecycle.tryTerminate();
            pool.capacityFreed();
        }
    }

    /** Once that is so, it also takes this off its pool's list. */
    private boolean isDrained() {
        if (!drained && state.get() != PoolState.RUNNING && permits.held() == 0) {
            pool.unregister(this);
            drained = true; // Second, since whoever sees it goes on to tell the pool.
        }
        return drained;
    }

    public final boolean awaitTermination(long nanos) throws InterruptedException {
        return lifecycle.awaitTermination(nanos);
    }

    public final boolean isTerminated() {
        if (state() != PoolState.RUNNING) {
            lifecycle.helpTerminate();
        }
        return state() == PoolState.TERMINATED;
    }

    /** Whether termination would wait for the caller: one of this branch's tasks, or a callback of its shutdown. */
    public final boolean isOwnThread() {
        return lifecycle.isInCallback() || pool.isCurrentWorkerIn(this);
    }

    private final class BranchLifecycle extends Lifecycle {
        BranchLifecycle() {
            super(context);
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
            permits.available().signalAll();
            if (state() == PoolState.SHUTDOWN) {
                onShutdown();
            }
            tryTerminate();
        }

        @Override
        protected void stopTasks(List<Runnable> unrun) {
            pool.interruptWorkersIn(AbstractChildExecutor.this);
            removeAll(task -> QueuedTasks.handBack(task, unrun));
        }

        @Override
        protected boolean mayEnd() {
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

    public final long unfinished() {
        return permits.held();
    }

    @Override
    public final long queued() {
        return Math.max(0, permits.held() - context.counters().active() - scheduled());
    }

    @Override
    public long scheduled() {
        return 0;
    }

    @Override
    public boolean isBusy() {
        return permits.held() > 0;
    }

    @Override
    public final ExecutorContext context() {
        return context;
    }

    @Override
    public final String name() {
        return context.name();
    }

    @Override
    public final PoolState state() {
        return state.get();
    }

    @Override
    public final PoolConfig config() {
        return context.config();
    }

    @Override
    public final PoolStats stats() {
        return pool.statsOf(this);
    }

    @Override
    public final void addListener(PoolListener listener) {
        context.listeners().add(requireNonNull(listener, "listener"));
    }

    @Override
    public final void removeListener(PoolListener listener) {
        context.listeners().remove(listener);
    }

    @Override
    public final String toString() {
        return "\"" + name() + "\"[" + state() + ", " + unfinished() + " unfinished]";
    }

    /** The way in for this executor's tasks, or for those of one of its keys. */
    public final Submitter submitterFor(SubmitTarget target) {
        return pool.submitterFor(target);
    }
}

package dev.sluice.internal.lane;

import dev.sluice.api.Ending;
import dev.sluice.api.Monitored;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.executor.DetachedPlace;
import dev.sluice.internal.executor.EndingRecorder;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.Lifecycle;
import dev.sluice.internal.pool.ChildExecutor;
import dev.sluice.internal.pool.ParentPool;
import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.wait.Permits;
import dev.sluice.internal.worker.WorkerHandle;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What all child executors share: a bound on unfinished tasks, a life cycle and counters. A subclass holds the waiting
 * tasks, and decides their order.
 *
 * <p>A subclass admits a task in three steps: {@link #tryAcquirePermit}, enqueue and signal the dispatcher, {@link
 * #recheck}.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>A task holds one permit from before it is enqueued until its ending has been recorded.
 *   <li>The executor does not terminate while it has an accepted task. A submitter acquires its permit and then reads
 *       the state. A shutdown changes the state and then reads the permits. At least one sees the other.
 *   <li>No task stays queued in STOP. {@code shutdownNow} changes the state and then empties the queue. A submitter
 *       enqueues its task, reads the state again, and takes the task back if it must.
 * </ol>
 *
 * @param <E> what the subclass enqueues for a task
 */
public abstract class AbstractChildExecutor<E> implements ChildExecutor, LaneDispatcher.Tasks {

    protected final ParentPool pool;
    protected final ExecutorContext context;
    protected final Permits permits;
    protected final LaneDispatcher dispatcher;
    protected final ChildBounds childBounds;
    private final Lifecycle lifecycle;

    private final DetachedTasks detached = new DetachedTasks();
    private volatile @Nullable Monitored publicView;

    private final Runnable releasePermit = this::releasePermit;

    /** This executor's own state. Its pool's may be further on. */
    private final AtomicReference<PoolState> state = new AtomicReference<>(PoolState.RUNNING);

    /** Whether this has been shut down, and its last task has ended. */
    private volatile boolean ended;

    /**
     * With no {@code shared} dispatcher, this makes its own. Once the subclass is constructed, it must {@linkplain
     * ParentPool#register register} with the pool.
     */
    @SuppressWarnings("this-escape") // The dispatcher calls nothing until a task arrives.
    protected AbstractChildExecutor(
            ParentPool pool,
            String name,
            UnaryOperator<PoolConfig> overlay,
            Function<ExecutorContext, Permits> newPermits,
            @Nullable LaneDispatcher shared) {
        this.pool = pool;
        context = new ExecutorContext(pool.context(), name, overlay);
        permits = newPermits.apply(context);
        lifecycle = new ChildLifecycle();
        // Timers wait for their time and not for a thread, so they do not count against the pool's bound.
        childBounds =
                new ChildBounds(context, permits, this instanceof LaneDispatcher.TimedTasks ? null : pool.laneBound());
        dispatcher = shared == null ? new LaneDispatcher(pool, this) : shared;
    }

    /** A number of permits: the queue capacity plus {@code extra}, or no limit if the capacity has none. */
    protected static long boundOf(PoolConfig config, int extra) {
        return config.queueCapacity() == PoolConfig.UNBOUNDED ? Long.MAX_VALUE : (long) config.queueCapacity() + extra;
    }

    /** Takes a waiting task out. Returns false if another thread has taken it. */
    protected abstract boolean tryRemove(E task);

    /** Called after a shutdown, perhaps more than once. */
    protected void onShutdown() {}

    /** Called after any change of settings, perhaps more than once. */
    protected void onSettings() {}

    // Admission.

    /** Returns false, and holds no permit, if this is full or shut down. */
    protected final boolean tryAcquirePermit() {
        if (!childBounds.tryAcquire()) {
            return false;
        }
        if (isOpen()) { // Invariant 2.
            return true;
        }
        releasePermit();
        return false;
    }

    /** The result for a task that got no permit. */
    protected final AdmissionResult rejection() {
        RejectReason reason = isOpen() ? RejectReason.FULL : RejectReason.SHUTDOWN;
        return new AdmissionResult(reason, context.counters().active(), null);
    }

    /** The result for a task that has been enqueued. It is rejected after all if no worker would ever run it. */
    protected final AdmissionResult recheck(E task) {
        if (isStopping()) { // Invariant 3.
            return takeBack(task, RejectReason.SHUTDOWN, null);
        }
        Throwable noThread = pool.ensureWorker();
        return noThread == null ? AdmissionResult.ACCEPTED : takeBack(task, RejectReason.NO_THREAD, noThread);
    }

    /** Rejects a task that has been enqueued. If another thread has taken it already, it counts as accepted. */
    protected final AdmissionResult takeBack(E task, RejectReason reason, @Nullable Throwable cause) {
        try {
            if (!tryRemove(task)) {
                return AdmissionResult.ACCEPTED;
            }
        } catch (Error noMemory) { // The task stays queued and may never run, so its submitter gets the error.
            lifecycle.taskLeftBehind();
            throw noMemory;
        }
        releasePermit();
        return new AdmissionResult(reason, 0, cause);
    }

    // Tasks that run.

    @Override
    public final int limit() {
        return context.limit();
    }

    /** Runs a task that {@code worker} has just taken. */
    protected final void run(WorkerHandle worker, Runnable task, Recorder recorder) {
        childBounds.onLeftQueue();
        if (worker.enterScope(this)) {
            dispatcher.signalIfTasks(); // Before the task runs, since it may block.
            if (isStopping()) { // shutdownNow may have sent its interrupts before this worker was in the scope.
                Thread.currentThread().interrupt();
            }
        }

        worker.run(task, recorder);
        tryTerminate(); // Only now, so that TERMINATED is announced after the task's future has completed.
    }

    /** Records the endings of the tasks that workers {@link #run}. */
    protected class Recorder implements EndingRecorder {

        public Recorder() {}

        @Override
        public final ExecutorContext context() {
            return context;
        }

        /** Releases the task's permit. This comes before the task's future completes. */
        @Override
        public void recordEnding(Ending ending) {
            permits.release(1);
        }

        @Override
        public DetachedPlace newDetachedPlace(TaskFuture<?> task) {
            return new Place(task, this);
        }
    }

    /** Counts against the limit, and keeps the task's permit, until the task ends. */
    protected class Place extends DetachedTasks.Entry implements DetachedPlace {

        private final Recorder recorder;

        public Place(TaskFuture<?> task, Recorder recorder) {
            super(task);
            this.recorder = recorder;
        }

        @Override
        public ExecutorContext context() {
            return context;
        }

        @Override
        public void hold() {
            dispatcher.holdDetached();
            detached.add(this);
        }

        @Override
        public boolean isStopping() {
            return AbstractChildExecutor.this.isStopping();
        }

        @Override
        public void recordEnding(Ending ending) {
            detached.onEnding();
            recorder.recordEnding(ending);
        }

        @Override
        public void beforeFinish() {
            finisher = Thread.currentThread();
        }

        @Override
        public void release() {
            detached.remove(this);
            try {
                dispatcher.releaseDetached();
                tryTerminate();
                checkIdle();
            } catch (Error noMemory) {
                context.recovery().request();
            }
        }
    }

    // Tasks that leave without running.

    /** If a task has been {@code removed}, records its ending and releases its permit. Returns {@code removed}. */
    public final boolean recordIf(boolean removed, Ending ending) {
        if (removed) {
            context.recordEnding(ending);
            releasePermit();
        }
        return removed;
    }

    /** Has {@code ender} end a task that has been taken out, and releases its permit. */
    protected final void endRemoved(Runnable task, Function<Runnable, Ending> ender) {
        context.end(task, ender, releasePermit);
    }

    /** Releases the permit of a task that no worker has taken. */
    protected final void releasePermit() {
        childBounds.onLeftQueue();
        permits.release(1);
        tryTerminate();
        checkIdle();
    }

    /** For when the last runnable task may have gone without a worker, which would have told the pool. */
    protected final void checkIdle() {
        dispatcher.withdrawIfUseless();
        pool.checkIdle();
    }

    // Life cycle.

    public final Lifecycle lifecycle() {
        return lifecycle;
    }

    protected final boolean isOpen() {
        return state.get() == PoolState.RUNNING && context.poolControl().isRunning();
    }

    protected final boolean isStopping() {
        return state.get() == PoolState.STOP || context.poolControl().isStopping();
    }

    @Override
    public final void poolChanged() {
        if (!context.poolControl().isRunning()) {
            lifecycle.moveTo(context.poolControl().isStopping() ? PoolState.STOP : PoolState.SHUTDOWN);
        }
        context.inheritSettings();
        onSettings();
        permits.available().signalAll();
        dispatcher.signalIfTasks();
        dispatcher.withdrawIfUseless();
    }

    @Override
    public final void limitsChanged() {
        signalRoom();
        dispatcher.signalIfTasks();
    }

    @Override
    public final void signalRoom() {
        permits.available().signal();
    }

    /** Applies {@code change} to this executor's own settings: all at once or, if anything throws, not at all. */
    public final void reconfigure(UnaryOperator<UnaryOperator<PoolConfig>> change) {
        StackSpace.check();
        UnaryOperator<PoolConfig> before;
        do {
            before = context.overlay();
        } while (!context.replaceOverlay(before, change.apply(before)));
        pool.settingsChanged(this);
    }

    @Override
    public final void recover() {
        lifecycle.recover(state());
    }

    protected final void tryTerminate() {
        if (checkEnded()) {
            lifecycle.tryTerminate();
            pool.checkIdle();
        }
    }

    /** Returns {@link #ended}, and unregisters this from its pool as soon as that is true. */
    private boolean checkEnded() {
        if (!ended && state.get() != PoolState.RUNNING && permits.held() == 0 && !hasDetachedTasks()) {
            context.regulator().onEnded();
            pool.unregister(this);
            ended = true; // Second, since a thread that sees this tells the pool to check for children.
        }
        return ended;
    }

    /** Whether the last task has ended after a shutdown. The listeners may not have been told yet. */
    public final boolean hasEnded() {
        return ended;
    }

    public final boolean isTerminated() {
        if (state() != PoolState.RUNNING) {
            lifecycle.helpTerminate();
        }
        return state() == PoolState.TERMINATED;
    }

    /** Whether termination waits for the calling thread: it runs one of these tasks, or a callback of the shutdown. */
    public final boolean isOwnThread() {
        return lifecycle.isInCallback() || pool.isCurrentWorkerIn(this) || isCurrentThreadFinishing();
    }

    private final class ChildLifecycle extends Lifecycle {
        ChildLifecycle() {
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
            } else if (state() == PoolState.STOP) {
                detached.cancelAll();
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
            return checkEnded();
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

    // Statistics.

    @Override
    public final long unfinished() {
        return permits.held();
    }

    @Override
    public final long queued() {
        return Math.max(0, permits.held() - context.counters().active() - scheduled());
    }

    @Override
    public final int detached() {
        return detached.running();
    }

    @Override
    public final boolean hasHadDetached() {
        return detached.wasUsed();
    }

    /** A worker would count as busy until the task's future had completed, and a detached task has none. */
    protected final boolean hasDetachedTasks() {
        return !detached.isEmpty();
    }

    @Override
    public final boolean isCurrentThreadFinishing() {
        return detached.isCurrentThreadFinishing();
    }

    @Override
    public long scheduled() {
        return 0;
    }

    @Override
    public boolean isBusy() {
        return permits.held() > 0 || hasDetachedTasks();
    }

    @Override
    public final ExecutorContext context() {
        return context;
    }

    @Override
    public final @Nullable Monitored publicView() {
        return publicView;
    }

    public final void setPublicView(Monitored view) {
        publicView = view;
    }

    @Override
    public final PoolState state() {
        return state.get();
    }

    public final PoolStats stats() {
        return pool.statsOf(this);
    }

    @Override
    public final String toString() {
        return "\"" + context.name() + "\"[" + state() + ", " + unfinished() + " unfinished]";
    }
}

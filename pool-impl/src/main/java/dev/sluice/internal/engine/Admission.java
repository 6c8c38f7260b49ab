package dev.sluice.internal.engine;

import dev.sluice.api.Ending;
import dev.sluice.api.Growth;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.executor.PoolSignals;
import dev.sluice.internal.executor.Recovery;
import dev.sluice.internal.executor.SubmitTarget;
import dev.sluice.internal.queue.ConsumerCredits;
import dev.sluice.internal.queue.IndexedElement;
import dev.sluice.internal.task.ExpirySweep;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.workqueue.WorkQueue;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a task that is submitted to a pool goes to the queue, goes to a new thread, or is rejected.
 * The queue has room if it has capacity left, or if a worker is free, which it knows by {@link ConsumerCredits}.
 *
 * <p>Queueing a task takes no lock. The submitter reads the control word before and after. If the two differ, a shutdown
 * or a retiring worker may have missed the task, and the submitter {@linkplain #recheck rechecks} that it will be run.
 */
public final class Admission implements SubmitTarget {

    private final ExecutorContext context;
    private final PoolControl control;
    private final WorkQueue queue;
    private final WorkerManager manager;
    private final PoolSignals signals;
    private final Recovery recovery;
    private final @Nullable ExpirySweep expirySweep;
    private final boolean jdkRules;

    /** Under {@code jdkRules}, a task stays queued when the thread factory returns null, as the JDK documents. */
    public Admission(WorkerSetup pool, WorkerManager manager, @Nullable ExpirySweep expirySweep, boolean jdkRules) {
        this.expirySweep = expirySweep;
        this.manager = manager;
        this.jdkRules = jdkRules;
        context = pool.context();
        queue = pool.queue();
        signals = pool.signals();
        control = context.poolControl();
        recovery = context.recovery();
    }

    @Override
    public ExecutorContext context() {
        return context;
    }

    @Override
    public @Nullable ExpirySweep expirySweep() {
        return expirySweep;
    }

    @Override
    public AdmissionResult admitNew(Runnable task) {
        long seen = control.get();
        AdmissionResult result = tryFastPath(task, seen);
        if (result != null) {
            return result;
        }
        StackSpace.check();
        return admit(task, seen);
    }

    /** Queues the task with one CAS, if it seems that no thread has to be started or woken. Otherwise returns null. */
    private @Nullable AdmissionResult tryFastPath(Runnable task, long seen) {
        PoolConfig config = control.config();
        int workers = PoolControl.workers(seen);
        boolean canGrow = workers < control.limit();
        boolean mayStartThread =
                canGrow && (config.growth() == Growth.THREADS_FIRST || workers == 0 || workers < config.coreThreads());
        if (!PoolControl.isRunning(seen) || mayStartThread) {
            return null;
        }
        try {
            if (!queue.offerWithoutWaking(task)) {
                return null;
            }
            if (isSureToRun(seen, canGrow)) {
                return AdmissionResult.ACCEPTED;
            }
            StackSpace.check();
        } catch (StackOverflowError overflow) {
            recovery.requested = true; // The task may be queued, and there is no stack left for a call.
            throw overflow;
        }
        return recheck(task);
    }

    @Override
    public AdmissionResult admit(Runnable task) {
        return admit(task, control.get());
    }

    private AdmissionResult admit(Runnable task, long firstSeen) {
        Throwable startFailure = null;
        for (long seen = firstSeen; ; seen = control.get()) {
            PoolConfig config = control.config();
            int workers = PoolControl.workers(seen);
            if (!PoolControl.isRunning(seen)) {
                return new AdmissionResult(RejectReason.SHUTDOWN, workers, null);
            }
            if (startFailure != null && workers == 0 && !queuesWithoutWorkers(startFailure)) {
                return new AdmissionResult(RejectReason.NO_THREAD, 0, startFailure);
            }
            boolean paused = PoolControl.isPaused(seen);
            boolean canGrow = startFailure == null && !paused && workers < control.limit();
            if (tryQueue(task, config, workers, canGrow)) {
                return isSureToRun(seen, canGrow) ? AdmissionResult.ACCEPTED : recheck(task);
            }
            if (canGrow) {
                try {
                    if (manager.start(task, workers)) {
                        return AdmissionResult.ACCEPTED;
                    }
                } catch (StartFailure failure) {
                    startFailure = failure.cause();
                }
            } else if (manager.isStableSince(seen)) {
                RejectReason reason = workers == 0 && !paused ? RejectReason.NO_THREAD : RejectReason.FULL;
                return new AdmissionResult(reason, workers, startFailure);
            } else {
                manager.awaitStable(); // A worker may be retiring, which leaves room for a new one.
            }
        }
    }

    /** Queues the task, unless the growth policy says to start a thread for it, or the queue is full. */
    private boolean tryQueue(Runnable task, PoolConfig config, int workers, boolean canGrow) {
        if (canGrow && config.growth() == Growth.THREADS_FIRST) {
            // A worker that runs only one task is never free for another.
            return !manager.sizing.threadPerTask && queue.offerToFreeWorker(task);
        }
        return !(canGrow && workers < config.coreThreads()) && queue.offer(task, canGrow);
    }

    /** Whether a task queued since {@code seen} has a worker: there was one, none has left, and none is in callbacks. */
    private boolean isSureToRun(long seen, boolean canGrow) {
        return PoolControl.workers(seen) > 0 && manager.isStableSince(seen) && !(canGrow && queue.mayBeOverbooked());
    }

    /**
     * Makes sure that a task which has been queued will be run, or else takes it back. If it is too late for that, a
     * worker or {@code shutdownNow} has the task, and so it has been accepted.
     */
    private AdmissionResult recheck(Runnable task) {
        long now = control.get();
        if (!PoolControl.isRunning(now) && takeBack(task)) {
            return new AdmissionResult(RejectReason.SHUTDOWN, PoolControl.workers(now), null);
        }
        Throwable failure = manager.startIfNeeded();
        if (failure != null && !queuesWithoutWorkers(failure) && takeBack(task)) {
            return new AdmissionResult(RejectReason.NO_THREAD, 0, failure);
        }
        return AdmissionResult.ACCEPTED;
    }

    private boolean takeBack(Runnable task) {
        try {
            return queue.remove(task);
        } catch (Error noMemory) { // The task stays queued and may never run, so its submitter must get the error.
            signals.taskLeftBehind();
            throw noMemory;
        } finally {
            signals.capacityFreed();
        }
    }

    private boolean queuesWithoutWorkers(Throwable startFailure) {
        return jdkRules && startFailure instanceof StartFailure.NullThread;
    }

    // For reject handlers and futures.

    @Override
    public @Nullable AdmissionResult awaitRoom(Runnable task, long nanos) throws InterruptedException {
        return queue.awaitRoom(task, nanos, () -> admit(task).unlessFull(), () -> recheck(task));
    }

    @Override
    public @Nullable Runnable oldest() {
        return queue.asBlockingQueue().peek();
    }

    @Override
    public boolean evict(Runnable oldest) {
        return recordIf(queue.removeIfFirst(oldest), Ending.DISCARDED);
    }

    @Override
    public boolean remove(Runnable task, Ending ending) {
        return recordIf(queue.remove(task), ending);
    }

    private boolean recordIf(boolean removed, Ending ending) {
        if (removed) {
            context.recordEnding(ending);
            signals.capacityFreed();
        }
        return removed;
    }

    @Override
    public long queuedBehind(IndexedElement future) {
        return queue.queuedBehind(future);
    }

    @Override
    public int queued(PoolConfig config, boolean full) {
        // A full queue held its capacity when the task was rejected, whatever the workers have taken since.
        int size = queue.asBlockingQueue().size();
        return full && config.queueCapacity() != PoolConfig.UNBOUNDED
                ? Math.max(size - queue.handedOff(size), config.queueCapacity())
                : size;
    }

    @Override
    public String describeLoad(Rejection rejection) {
        int capacity = rejection.config().queueCapacity();
        boolean busy = rejection.reason().isLackOfRoom() && !control.isPaused();
        return rejection.threads() + " of " + control.limit()
                + (busy ? " threads busy, " : " threads, ") + rejection.queued()
                + (capacity == PoolConfig.UNBOUNDED ? "" : " of " + capacity) + " queued";
    }
}

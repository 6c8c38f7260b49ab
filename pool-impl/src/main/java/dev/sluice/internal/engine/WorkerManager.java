package dev.sluice.internal.engine;

import com.google.common.base.Throwables;
import dev.sluice.api.PoolConfig;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.executor.PoolSignals;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.worker.ExitingThreads;
import dev.sluice.internal.worker.SubclassHooks;
import dev.sluice.internal.worker.WorkerSet;
import dev.sluice.internal.worker.WorkerState;
import dev.sluice.internal.workqueue.WorkQueue;
import java.lang.System.Logger.Level;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Starts and retires workers, one at a time, as the {@link SizingPolicy} says.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>The worker count changes only under the lock, with the control word's {@code resizing} bit set. A worker is
 *       counted only once its thread has started, so no task is accepted for a thread that then fails to start.
 *   <li>A retiring worker sets that bit and then checks the queue. A submitter queues its task and then checks the word.
 *       At least one sees the other, so either the worker stays or the submitter starts a new one.
 * </ol>
 */
public final class WorkerManager {

    /** A monitor, since waiting for one allocates nothing. */
    private final Object lock = new Object();

    private final ExecutorContext context;
    private final PoolControl control;
    private final WorkQueue queue;
    private final WorkerSet workers;
    private final ExitingThreads exiting;
    private final WorkerThreadFactory factory;
    private final SizingPolicy sizing;
    private final PoolSignals signals;
    private final Worker.Shared shared;
    private final boolean threadPerTask;

    /** Whether the last start failed, so that a run of failures is logged once. */
    private volatile boolean failing;

    /** With {@code threadPerTask}, each worker runs one task and is then replaced, as virtual threads should be. */
    public WorkerManager(
            ExecutorContext context,
            WorkQueue queue,
            WorkerSet workers,
            ExitingThreads exiting,
            WorkerThreadFactory factory,
            FullPoolCache fullCache,
            PoolSignals signals,
            SubclassHooks hooks,
            boolean threadPerTask) {
        this.context = context;
        this.queue = queue;
        this.workers = workers;
        this.exiting = exiting;
        this.factory = factory;
        this.signals = signals;
        this.threadPerTask = threadPerTask;
        control = context.poolControl();
        sizing = new SizingPolicy(control, queue, threadPerTask);
        shared = new Worker.Shared(this, context, queue, sizing, fullCache, signals, hooks, threadPerTask);
    }

    // Starting.

    /** Starts a worker, unless the pool has shut down or has grown past {@code expected} workers. */
    boolean start(@Nullable Runnable firstTask, int expected) throws StartFailure {
        return startIf(word -> PoolControl.isRunning(word) && PoolControl.workers(word) <= expected, firstTask, false);
    }

    /** Starts an idle worker if there are fewer than the core threads. A thread per task is never started ahead. */
    public boolean prestartCoreThread() {
        StackSpace.check();
        try {
            return !threadPerTask
                    && startIf(
                            word -> PoolControl.isRunning(word)
                                    && PoolControl.workers(word)
                                            < control.config().coreThreads(),
                            null,
                            false);
        } catch (StartFailure failure) {
            if (!(failure.cause() instanceof StartFailure.NullThread)) {
                Throwables.throwIfUnchecked(failure.cause());
            }
            return false;
        }
    }

    /** Starts workers while the queue needs them. It never throws, but returns a failure that leaves no worker. */
    public @Nullable Throwable startIfNeeded() {
        try {
            // The first tests take no lock. A worker may be retiring, so they assume that it is.
            long seen = control.get();
            int atLeast = Math.max(0, PoolControl.workers(seen) - (PoolControl.isResizing(seen) ? 1 : 0));
            boolean needed = sizing.tasksNeedMoreThan(atLeast, seen);
            while (needed) {
                needed = startIf(word -> sizing.tasksNeedMoreThan(PoolControl.workers(word), word), null, false);
            }
            needed = sizing.tokensNeedMoreThan(atLeast, seen);
            while (needed) {
                needed = startIf(word -> sizing.tokensNeedMoreThan(PoolControl.workers(word), word), null, true);
            }
            return null;
        } catch (StartFailure failure) {
            return ifNoWorker(failure.cause());
        } catch (RuntimeException | Error thrown) {
            context.recovery().request();
            return ifNoWorker(thrown);
        }
    }

    /** Like {@link #startIfNeeded}, and cheaper where the queue is mostly empty. */
    void startIfQueued() {
        try {
            if (!queue.isEmpty()) {
                startIfNeeded();
            }
        } catch (RuntimeException | Error thrown) { // A plugged-in queue can throw.
            context.recovery().request();
        }
    }

    /** For a task that a child executor has accepted. Returns the failure, if there is no worker and none can start. */
    public @Nullable Throwable startIfNone() {
        try {
            if (control.workers() == 0) {
                startIf(word -> PoolControl.workers(word) == 0 && sizing.mayExceed(0, word), null, false);
            }
            return null;
        } catch (StartFailure failure) {
            return ifNoWorker(failure.cause());
        } catch (Error noMemory) {
            return ifNoWorker(noMemory);
        }
    }

    private @Nullable Throwable ifNoWorker(Throwable failure) {
        if (control.workers() > 0) {
            return null;
        }
        if (failure instanceof Error) { // Its cause may pass, and there is no worker to try again.
            context.recovery().request();
        }
        return failure;
    }

    /** Starts a worker if {@code wanted} holds for the control word, under the lock. */
    private boolean startIf(LongPredicate wanted, @Nullable Runnable firstTask, boolean forToken) throws StartFailure {
        factory.checkNotInFactory();
        // Only a platform thread is dear enough to wait for other submitters, and to ask first, before it is made.
        boolean factoryLocked = !threadPerTask && factory.tryLock();
        try {
            if (!threadPerTask && !wanted.test(awaitResize())) {
                return false;
            }
            Worker worker = newWorker(firstTask, forToken);
            boolean started = addIf(wanted, worker);
            if (started && failing) {
                failing = false;
            }
            return started;
        } catch (RuntimeException | Error thrown) {
            if (!failing && !(thrown instanceof StartFailure.NullThread)) {
                failing = true;
                Log.log(Level.WARNING, context.name(), "could not start a thread", thrown);
            }
            throw new StartFailure(thrown);
        } finally {
            if (factoryLocked) {
                factory.unlock();
            }
            signals.mayBeIdle(); // Whoever saw the resizing bit has left that check to this thread.
        }
    }

    private boolean addIf(LongPredicate wanted, Worker worker) {
        synchronized (lock) {
            int before = workers.size();
            long word = control.beginResize();
            try {
                if (wanted.test(word)) {
                    workers.add(worker.state(), worker::start);
                }
                return workers.size() > before;
            } finally {
                control.endResize(workers.size() - before);
            }
        }
    }

    /** Calls the user's factory, so the lock must not be held. */
    private Worker newWorker(@Nullable Runnable firstTask, boolean forToken) {
        Worker worker = new Worker(shared, new WorkerState(context, workers, firstTask == null), firstTask, forToken);
        worker.state().setThread(factory.newThread(worker));
        return worker;
    }

    // Retiring.

    /**
     * Retires the calling worker, which is idle, unless it turns out to be needed. One that is {@code spent} may run no
     * more tasks, so if it is needed, a new worker takes its place in the same step.
     */
    boolean tryRetire(WorkerState worker, boolean expired, boolean spent) {
        Worker successor = spent && !control.isStopping() && !queue.isEmpty() ? newWorker(null, false) : null;
        synchronized (lock) {
            int before = workers.size();
            long word = control.beginResize();
            try {
                // Asked again, since others may have retired while this one waited for the lock.
                return sizing.isSurplus(word, expired) && retireUnlessNeeded(worker, word, successor);
            } finally {
                control.endResize(workers.size() - before);
            }
        }
    }

    private boolean retireUnlessNeeded(WorkerState worker, long word, @Nullable Worker successor) {
        queue.onWorkerLeaving();
        try {
            boolean needed = sizing.isNeeded(PoolControl.workers(word) - 1, word); // Invariant 2.
            if (needed && successor == null) {
                return false;
            }
            exiting.add(worker.thread());
            if (needed && successor != null) {
                workers.replace(worker, successor.state(), successor::start);
            } else {
                workers.remove(worker);
            }
            return true;
        } finally {
            if (!worker.isRetired()) {
                queue.onWorkerStaying();
            }
        }
    }

    // Other uses of the lock.

    /** Waits until no worker is being added or removed, and returns the control word as it then is. */
    public long awaitResize() {
        synchronized (lock) {
            return control.get();
        }
    }

    /** Replaces the settings, unless they are no longer the {@code expected} ones. If this throws, it changes nothing. */
    public boolean replaceConfig(PoolConfig expected, PoolConfig replacement) {
        try {
            synchronized (lock) {
                control.beginResize();
                try {
                    if (!control.config().equals(expected)) {
                        return false;
                    }
                    if (replacement.queueCapacity() != expected.queueCapacity()) {
                        queue.resize(replacement.queueCapacity());
                    }
                    control.setConfig(replacement);
                    return true;
                } finally {
                    control.endResize(0);
                }
            }
        } finally {
            signals.mayBeIdle();
        }
    }
}

package dev.sluice.internal.pool;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.api.Ending;
import dev.sluice.api.PoolState;
import dev.sluice.internal.cancel.CancelScope;
import dev.sluice.internal.engine.WorkerSetup;
import dev.sluice.internal.executor.Lifecycle;
import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.workqueue.WorkQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** A pool's own life cycle. The pool has terminated once its last hooks have run, and all of its threads have died. */
final class PoolLifecycle extends Lifecycle {

    private final WorkerSetup pool;
    private final PoolControl control;
    private final WorkQueue queue;
    private final ChildRegistry children;
    private final AlarmSchedulers alarms;

    private volatile boolean threadsHaveDied;

    PoolLifecycle(WorkerSetup pool, ChildRegistry children, AlarmSchedulers alarms) {
        super(pool.context());
        this.pool = pool;
        this.children = children;
        this.alarms = alarms;
        control = pool.context().poolControl();
        queue = pool.queue();
    }

    @Override
    protected boolean advanceTo(PoolState target) {
        return control.advanceTo(target);
    }

    @Override
    protected void applyState() {
        wakeWorkers();
        queue.wakeSubmitters();
        for (ChildExecutor child : children.all()) {
            child.poolChanged();
        }
        pool.signals().startWorkersIfNeeded();
    }

    /** Makes every worker read the state again. Changing the word first reaches one that is just about to park. */
    void wakeWorkers() {
        control.signalChange();
        queue.wakeWorkers();
    }

    @Override
    protected void stopTasks(List<Runnable> unrun) {
        pool.workers().forEach(worker -> CancelScope.interrupt(worker.thread(), null));
        alarms.interruptCallbacks();
        Function<Runnable, Ending> handBack = task -> QueuedTasks.handBack(task, unrun);
        Runnable capacityFreed = pool.signals()::capacityFreed;
        queue.removeAll(task -> pool.context().end(task, handBack, capacityFreed));
        for (ChildExecutor child : children.all()) {
            child.removeAll(handBack);
        }
        pool.signals().capacityFreed();
    }

    @Override
    protected boolean mayEnd() {
        return !control.isRunning();
    }

    @Override
    protected boolean tryEnd() {
        for (long seen = control.get(); !PoolControl.hasEnded(seen); seen = control.get()) {
            if (PoolControl.isResizing(seen) || isInTransition()) {
                return false; // Whoever is doing either tries again afterwards.
            }
            if (!PoolControl.isStopping(seen) && !(queue.isEmpty() && children.isEmpty())) {
                return false;
            }
            if (PoolControl.workers(seen) > 0) {
                wakeWorkers(); // Some may have parked before the last task was taken, and must now retire.
                return false;
            }
            control.tryEnd(seen);
        }
        alarms.close();
        return true;
    }

    @Override
    protected void terminated() {
        try {
            pool.hooks().terminated();
        } catch (Throwable thrown) {
            Log.uncaught(pool.context().name(), thrown);
        }
    }

    PoolState state() {
        return isTerminated() ? PoolState.TERMINATED : PoolControl.state(control.get());
    }

    /** To one of the pool's last threads, the pool has terminated once the others have died. */
    boolean isTerminated() {
        if (threadsHaveDied || !isAnnounced()) {
            return threadsHaveDied;
        }
        List<Thread> alive = threadsStillAlive();
        if (alive.isEmpty()) {
            threadsHaveDied = true;
        }
        alive.remove(Thread.currentThread());
        return alive.isEmpty();
    }

    @Override
    public boolean awaitTermination(long nanos) throws InterruptedException {
        Platform clock = Platform.system();
        long start = clock.startOfWait(nanos);
        if (!super.awaitTermination(nanos)) {
            return false;
        }
        while (!isTerminated()) {
            if (clock.remaining(start, nanos) <= 0) {
                return false;
            }
            for (Thread thread : threadsStillAlive()) {
                if (thread != Thread.currentThread()) {
                    NANOSECONDS.timedJoin(thread, clock.remaining(start, nanos));
                }
            }
        }
        return true;
    }

    /** Whether termination waits for the calling thread, which therefore must not wait for termination. */
    boolean waitsForCurrentThread() {
        return pool.workers().current() != null
                || isInCallback()
                || threadsStillAlive().contains(Thread.currentThread());
    }

    /** The threads that run callbacks are read last, since the others may start one. */
    private List<Thread> threadsStillAlive() {
        List<Thread> alive = new ArrayList<>();
        Consumer<Thread> addIfAlive = thread -> {
            if (thread.isAlive()) {
                alive.add(thread);
            }
        };
        pool.exiting().forEach(addIfAlive);
        alarms.forEachExitingThread(addIfAlive);
        return alive;
    }
}

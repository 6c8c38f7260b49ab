package dev.sluice.internal.engine;

import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.util.PaddedLong;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.Timestamps;
import dev.sluice.internal.wait.EventCount;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Manages workers that each run one task, as virtual threads should. A thread starts and exits for every task, so neither
 * takes a lock. The worker count in the control word is used as a semaphore: a start acquires a permit with a CAS, and a
 * worker that is done releases its permit, and then starts a successor if tasks are queued.
 *
 * <p>A permit is <em>unsettled</em> while its thread may yet fail to start, and while its worker has given up its credit
 * and has not yet released the permit. Invariant 1 of {@link WorkerManager} is kept by waiting for such permits.
 */
public final class ThreadPerTask extends WorkerManager {

    private static final long SHARE_CARRIER_NANOS = 100_000_000;

    /** The starts and retirements that are under way. Each is taken off only after the control word shows its end. */
    private final PaddedLong unsettled = new PaddedLong();

    /** A wait parks. Virtual threads that only yielded could keep the one that they wait for off the carriers. */
    private final EventCount settled;

    private final Platform platform;

    public ThreadPerTask(WorkerSetup setup) {
        super(setup, new SizingPolicy(setup.context().poolControl(), setup.queue(), true));
        platform = setup.context().platform();
        settled = EventCount.plain(platform);
    }

    /** A permit may have been released just as a task was queued. That task is older, and so gets it. */
    @Override
    boolean start(Runnable firstTask, int expected) throws StartFailure {
        LongPredicate queueComesFirst =
                word -> !queue.isEmpty() && sizing.tasksNeedMoreThan(PoolControl.workers(word), word);
        if (startIf(word -> mayAccept(word, expected) && !queueComesFirst.test(word), firstTask, false)) {
            return true;
        }
        startIf(queueComesFirst, null, false);
        return false;
    }

    @Override
    boolean tryStart(LongPredicate wanted, @Nullable Runnable firstTask, boolean tokenWorker) {
        long word = control.get();
        if (!wanted.test(word)) {
            return false;
        }
        Worker worker = newWorker(firstTask, tokenWorker);
        unsettled.getAndAdd(1);
        try {
            while (!control.tryAddWorker(word)) {
                word = control.get();
                if (!wanted.test(word)) {
                    return false;
                }
            }
            startWithPermit(worker);
            if (firstTask == null) { // Its credit has come after the CAS, so a reader in between must look again.
                control.signalChange();
            }
            return true;
        } finally {
            settle();
        }
    }

    private void startWithPermit(Worker worker) {
        try {
            workers.add(worker.state(), worker::start);
        } catch (RuntimeException | Error thrown) {
            control.removeWorker();
            throw thrown;
        }
    }

    @Override
    boolean tryRetire(Worker worker, boolean expired) {
        shareCarrier(worker);
        exiting.addCurrentThread();
        unsettled.getAndAdd(1);
        try {
            queue.onWorkerLeaving();
            workers.remove(worker.state());
            control.removeWorker();
        } finally {
            settle();
        }
        if (!worker.isTokenWorker()) {
            startSuccessor();
        }
        startIfQueued(); // WorkerManager's invariant 2.
        return true;
    }

    /**
     * A carrier thread stays with one of the scheduler's queues until that is empty, and a chain of workers that each start
     * the next never empties it. So now and then each chain parks for a moment, or other virtual threads would starve.
     */
    private void shareCarrier(Worker worker) {
        if (worker.createdAt != Timestamps.UNKNOWN
                && !queue.isEmpty()
                && System.nanoTime() / SHARE_CARRIER_NANOS != worker.createdAt / SHARE_CARRIER_NANOS) {
            LockSupport.parkNanos(this, 100_000);
        }
    }

    /** Starts a worker for any backlog, whatever the growth policy, since a reused thread would have gone on to that. */
    private void startSuccessor() {
        try {
            if (!queue.isEmpty()) {
                startIf(word -> sizing.hasBacklogFor(PoolControl.workers(word), word), null, false);
            }
        } catch (StartFailure | RuntimeException | Error failure) {
            // The caller tries again, and requests recovery if that leaves a task with no worker.
        }
    }

    /** A new worker waits only if the queue has a task, which in a {@code DelayQueue} may not be due yet. */
    @Override
    long keepAliveNanos(Worker worker, long word) {
        return worker.isSpent() || queue.isEmpty() ? 0 : Worker.RETIRE_RETRY_NANOS;
    }

    @Override
    boolean hasWorker() {
        for (int before = control.workers(); before > 0; before = control.workers()) {
            // A start that has just failed is no longer unsettled. Only the second count is sure to leave it out.
            if (unsettled.getVolatile() < Math.min(before, control.workers())) {
                return true;
            }
            awaitSettlement();
        }
        return false;
    }

    @Override
    public boolean isStableSince(long seen) {
        return unsettled.getVolatile() == 0 && control.isUnchangedSince(seen);
    }

    @Override
    public void awaitStable() {
        if (PoolControl.isResizing(control.get())) {
            var unused = stableWord();
        }
        awaitSettlement();
    }

    private void settle() {
        unsettled.getAndAdd(-1);
        settled.signalAll();
    }

    /** Waits until one of the starts or retirements that are under way has finished. It never throws. */
    private void awaitSettlement() {
        long seen = unsettled.getVolatile();
        try {
            if (seen > 0) {
                settled.awaitUninterruptibly(() -> unsettled.getVolatile() != seen);
            }
        } catch (Error noMemory) {
            platform.yieldNow();
        }
    }

    /** A thread that is started ahead would have nothing to run, and would exit. */
    @Override
    public boolean prestartCoreThread() {
        return false;
    }
}

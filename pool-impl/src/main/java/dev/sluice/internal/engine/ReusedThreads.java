package dev.sluice.internal.engine;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.base.Throwables;
import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.worker.WorkerState;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Manages workers that each run many tasks, as platform threads should. They start and retire one at a time, under a lock
 * and with the control word's {@code resizing} bit set. A worker is counted only once its thread has started.
 */
public final class ReusedThreads extends WorkerManager {

    public ReusedThreads(WorkerSetup setup) {
        super(setup, new SizingPolicy(setup.context().poolControl(), setup.queue(), false));
    }

    @Override
    boolean tryStart(LongPredicate wanted, @Nullable Runnable firstTask, boolean tokenWorker) {
        boolean factoryLocked = factory.tryLock();
        try {
            // Asked before the factory is called as well as after, so that few threads are made in vain.
            return wanted.test(stableWord()) && addIf(wanted, newWorker(firstTask, tokenWorker));
        } finally {
            if (factoryLocked) {
                factory.unlock();
            }
        }
    }

    private boolean addIf(LongPredicate wanted, Worker worker) {
        boolean added = false;
        long word = beginResize();
        try {
            if (wanted.test(word)) {
                workers.add(worker.state(), worker::start);
                added = true;
            }
            return added;
        } finally {
            endResize(added ? 1 : 0);
        }
    }

    @Override
    boolean tryRetire(Worker retiring, boolean expired) {
        WorkerState worker = retiring.state();
        long word = beginResize();
        try {
            if (sizing.isSurplus(word, expired)) { // Others may have retired while this one waited for the lock.
                retireUnlessNeeded(worker, word);
            }
            return worker.isRetired();
        } finally {
            endResize(worker.isRetired() ? -1 : 0);
        }
    }

    private void retireUnlessNeeded(WorkerState worker, long word) {
        int others = PoolControl.workers(word) - 1;
        queue.onWorkerLeaving();
        try {
            if (!sizing.tasksNeedMoreThan(others, word)
                    && !sizing.tokensNeedMoreThan(others, word)) { // WorkerManager's invariant 2.
                exiting.addCurrentThread();
                workers.remove(worker);
            }
        } finally {
            if (!worker.isRetired()) {
                queue.onWorkerStaying();
            }
        }
    }

    @Override
    long keepAliveNanos(Worker worker, long word) {
        // The resizing bit may stand for this very worker, which is running but not yet counted.
        int count = PoolControl.workers(word) + (PoolControl.isResizing(word) ? 1 : 0);
        return sizing.mayExpire(count) ? NANOSECONDS.convert(control.config().keepAlive()) : Platform.FOREVER;
    }

    @Override
    public boolean isStableSince(long seen) {
        return control.isUnchangedSince(seen);
    }

    @Override
    public void awaitStable() {
        var unused = stableWord();
    }

    @Override
    public boolean prestartCoreThread() {
        StackSpace.check();
        try {
            return startIf(
                    word -> PoolControl.isRunning(word)
                            && control.isBelowLimit(word)
                            && PoolControl.workers(word) < control.config().coreThreads(),
                    null,
                    false);
        } catch (StartFailure failure) {
            if (!(failure.cause() instanceof StartFailure.NullThread)) {
                Throwables.throwIfUnchecked(failure.cause());
            }
            return false;
        }
    }
}

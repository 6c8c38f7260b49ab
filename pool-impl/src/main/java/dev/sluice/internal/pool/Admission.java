package dev.sluice.internal.pool;

import dev.sluice.api.Growth;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.wait.Headroom;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a task goes to the queue, to a new thread, or back to its submitter.
 *
 * <p>It takes no lock to queue a task. It reads the {@link Control} word before and after, and if the two differ, it
 * repairs what a shutdown or a retirement in between may have missed.
 */
final class Admission {

    /** Remembering costs a second look, which a submitter that is refused once and then blocks should seldom pay. */
    private static final int REMEMBER_EVERY = 16;

    private final Manager manager;
    private final Control control;
    private final WorkQueue queue;
    private final Crew crew;
    private final Saturation saturation;
    private final Recovery recovery;

    Admission(Manager manager) {
        this.manager = manager;
        control = manager.control();
        queue = manager.queue();
        crew = manager.crew();
        saturation = manager.saturation();
        recovery = manager.recovery();
    }

    /** The verdict that any task would get now, if the pool is known to be full. */
    @Nullable
    Verdict knownRefusal() {
        return saturation.recall(control.get());
    }

    /** Admits a task that has just been submitted. One that has waited for a signal must use {@link #admit}. */
    Verdict admitNew(Runnable task) {
        long seen = control.get();
        Verdict known = saturation.recall(seen);
        if (known != null) {
            return known;
        }
        Verdict quick = admitQuickly(task, seen);
        if (quick != null) {
            return quick;
        }
        Headroom.check();
        Verdict verdict = admit(task, seen);
        if (verdict.reason() == RejectReason.FULL
                && verdict.cause() == null
                && ThreadLocalRandom.current().nextInt(REMEMBER_EVERY) == 0) {
            saturation.remember(seen, verdict, queue::staysFull);
        }
        return verdict;
    }

    /** The usual case, which is spared the stack check: no thread has to be started or woken. Otherwise returns null. */
    private @Nullable Verdict admitQuickly(Runnable task, long seen) {
        PoolConfig config = manager.config();
        int workers = Control.workers(seen);
        boolean canGrow = workers < config.maxThreads();
        if (!Control.isRunning(seen)
                || (canGrow
                        && (config.growth() == Growth.THREADS_FIRST
                                || workers == 0
                                || workers < config.coreThreads()))) {
            return null;
        }
        try {
            if (!queue.offerWithoutWaking(task)) {
                return null;
            }
            if (isCovered(seen, canGrow)) {
                return Verdict.ACCEPTED;
            }
            Headroom.check();
        } catch (StackOverflowError overflow) {
            recovery.requested = true; // The task may be queued, and there is no stack for a call.
            throw overflow;
        }
        return repair(task);
    }

    Verdict admit(Runnable task) {
        return admit(task, control.get());
    }

    private Verdict admit(Runnable task, long firstSeen) {
        Throwable startFailure = null;
        for (long seen = firstSeen; ; seen = control.get()) {
            PoolConfig config = manager.config();
            int workers = Control.workers(seen);
            if (!Control.isRunning(seen)) {
                return new Verdict(RejectReason.SHUTDOWN, workers, null);
            }
            if (startFailure != null && workers == 0 && !manager.queuesWithoutThreads(startFailure)) {
                return new Verdict(RejectReason.NO_THREAD, 0, startFailure);
            }
            boolean paused = Control.isPaused(seen);
            boolean canGrow = startFailure == null && !paused && workers < config.maxThreads();
            if (tryQueue(task, config, workers, canGrow)) {
                return confirm(task, seen, canGrow);
            }
            if (canGrow) {
                try {
                    if (crew.hire(task, workers)) {
                        return Verdict.ACCEPTED;
                    }
                } catch (Crew.StartFailure failure) {
                    startFailure = failure.reason();
                }
            } else if (stoodStill(seen)) {
                return new Verdict(
                        workers == 0 && !paused ? RejectReason.NO_THREAD : RejectReason.FULL, workers, startFailure);
            } else {
                crew.awaitResize(); // A worker may be retiring, which leaves a place for a new one.
            }
        }
    }

    /** Sees to it that a worker comes for a relay's call, which was queued after {@code seen} was read. */
    void confirmCall(long seen) {
        if (Control.workers(seen) < manager.config().maxThreads() || !stoodStill(seen)) {
            crew.hireIfShort();
        }
    }

    private boolean tryQueue(Runnable task, PoolConfig config, int workers, boolean canGrow) {
        if (canGrow && config.growth() == Growth.THREADS_FIRST) {
            return queue.offerToFreeWorker(task);
        }
        return !(canGrow && workers < config.coreThreads()) && queue.offer(task, canGrow);
    }

    private boolean stoodStill(long seen) {
        return control.get() == seen && !Control.isResizing(seen);
    }

    /** Makes sure that a task which has just been queued will be run, or else takes it back. */
    Verdict confirm(Runnable task, long seen, boolean canGrow) {
        return isCovered(seen, canGrow) ? Verdict.ACCEPTED : repair(task);
    }

    private boolean isCovered(long seen, boolean canGrow) {
        return Control.workers(seen) > 0 && stoodStill(seen) && !(canGrow && queue.mayBeOverbooked());
    }

    private Verdict repair(Runnable task) {
        long now = control.get();
        // If a removal fails, a worker or shutdownNow has the task, and so it was accepted after all.
        if (!Control.isRunning(now) && retract(task)) {
            return new Verdict(RejectReason.SHUTDOWN, Control.workers(now), null);
        }
        @Nullable Throwable failure = crew.hireIfShort();
        if (failure != null && !manager.queuesWithoutThreads(failure) && retract(task)) {
            return new Verdict(RejectReason.NO_THREAD, 0, failure);
        }
        return Verdict.ACCEPTED;
    }

    private boolean retract(Runnable task) {
        try {
            return queue.remove(task);
        } catch (Error noMemory) { // It stays queued, and may never run, so its submitter must hear.
            manager.lifecycle().leftTaskBehind();
            throw noMemory;
        } finally {
            manager.capacityFreed();
        }
    }
}

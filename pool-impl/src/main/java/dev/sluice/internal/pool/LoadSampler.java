package dev.sluice.internal.pool;

import dev.sluice.api.Ending;
import dev.sluice.internal.adaptive.Load;
import dev.sluice.internal.adaptive.Regulator;
import dev.sluice.internal.engine.WorkerSetup;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.stats.StatsCounter;
import dev.sluice.internal.time.AbstractAlarm;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Log.Message;
import dev.sluice.internal.util.RateLimit;
import dev.sluice.internal.worker.WorkerSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToLongFunction;

/**
 * Feeds the {@link Regulator}s of a pool and its children, on a thread that exists only while one of them is needed and
 * the pool has work. It reads the counters that are kept anyway, so tasks are not timed.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>While a regulator is needed and a worker is busy, a sample is scheduled. A worker marks itself busy and then reads
 *       {@link #scheduled}. The sampler clears that and then looks for a busy worker. At least one sees the other.
 *   <li>In the same way, new settings are written before {@link #needed} is set, and read after it is cleared.
 * </ol>
 */
final class LoadSampler {

    private static final Message NO_THREAD = new Message("could not start the thread that adapts its limits");

    private final WorkerSetup pool;
    private final ExecutorContext context;
    private final WorkerSet workers;
    private final ChildRegistry children;
    private final AlarmSchedulers alarms;
    private final Runnable applyToPool;
    private final RateLimit failureLog = new RateLimit(TimeUnit.MINUTES.toNanos(1));
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private volatile boolean needed;

    /** {@code applyToPool} makes the pool enforce what its regulator has decided. */
    LoadSampler(WorkerSetup pool, ChildRegistry children, AlarmSchedulers alarms, Runnable applyToPool) {
        this.pool = pool;
        this.children = children;
        this.alarms = alarms;
        this.applyToPool = applyToPool;
        context = pool.context();
        workers = pool.workers();
        needed = Regulator.isNeeded(context.config());
    }

    /** Called after the pool, or one of its children, has got new settings. It never throws. */
    void onSettings(ExecutorContext changed) {
        if (Regulator.isNeeded(changed.config())) {
            needed = true;
            if (workers.size() > 0) { // Unlike the control word, this counts a worker before it runs.
                onWorkerBusy();
            }
        }
    }

    /** Never throws. */
    void onWorkerBusy() {
        if (needed && !scheduled.get() && !scheduled.getAndSet(true)) {
            try {
                new NextSample(alarms.forSamples()).schedule();
            } catch (RuntimeException noThread) { // The next worker that gets busy tries again.
                scheduled.set(false);
                if (failureLog.tryAcquire(context.platform().nanoTime())) {
                    Log.warn(context.name(), NO_THREAD, noThread);
                }
            } catch (Error noMemory) {
                scheduled.set(false);
                context.recovery().request();
            }
        }
    }

    private final class NextSample extends AbstractAlarm {
        private final AlarmScheduler scheduler;

        NextSample(AlarmScheduler scheduler) {
            super(scheduler);
            this.scheduler = scheduler;
        }

        /** If this throws, the alarm is not set. */
        void schedule() {
            try {
                scheduleAt(scheduler.after(Regulator.SAMPLE_NANOS), scheduler);
            } catch (RuntimeException | Error noThread) {
                scheduler.unschedule(this);
                throw noThread;
            }
        }

        @Override
        public void fire() {
            try {
                if (!sampleAll()) {
                    stop();
                    return;
                }
            } catch (OutOfMemoryError noMemory) {
                throw noMemory; // The scheduler pauses, and calls this again.
            } catch (RuntimeException | Error thrown) { // A plugged-in queue can throw. That costs only this sample.
                Log.uncaught(context.name(), thrown);
            }
            schedule();
        }
    }

    private void stop() {
        needed = false;
        scheduled.set(false);
        try {
            boolean anyNeeded = Regulator.isNeeded(context.config()) // Invariant 2.
                    || children.all().stream()
                            .anyMatch(
                                    child -> Regulator.isNeeded(child.context().config()));
            if (anyNeeded) {
                needed = true;
                if (hasBusyWorker()) { // Invariant 1.
                    onWorkerBusy();
                }
            }
        } catch (Error noMemory) { // A second call of fire could leave two alarms set.
            context.recovery().request();
        }
    }

    /** Returns whether there is a need for another sample. */
    private boolean sampleAll() {
        long now = context.platform().nanoTime();
        boolean anyNeeded = false;
        boolean allIdle = true;
        int blockedOnPool = context.counters().blockedSubmitters();
        for (ChildExecutor child : children.all()) {
            ExecutorContext own = child.context();
            int blocked = own.counters().blockedSubmitters();
            blockedOnPool -= blocked;
            if (Regulator.isNeeded(own.config())) {
                anyNeeded = true;
                if (child.unfinished() > 0 || !own.regulator().isIdle()) {
                    int mostThreads = child.hasHadDetached() ? Integer.MAX_VALUE : context.limit();
                    allIdle &= sample(own, loadOf(child), mostThreads, blocked, now);
                }
                child.limitsChanged();
            }
        }
        if (Regulator.isNeeded(context.config())) {
            anyNeeded = true;
            allIdle &= sample(context, loadOfPool(), context.limit(), blockedOnPool, now);
            applyToPool.run();
        }
        return anyNeeded && (!allIdle || hasBusyWorker());
    }

    /** Returns whether the executor is idle. A paused one counts as that, since it says nothing of its limit. */
    private boolean sample(ExecutorContext executor, Load load, int mostThreads, int blockedSubmitters, long now) {
        Regulator regulator = executor.regulator();
        boolean paused = context.poolControl().isPaused();
        if (blockedSubmitters > 0 && !paused) { // They have found no room, and go on finding none.
            regulator.onNoRoom(executor.config());
        }
        Load shown = paused ? new Load(0, false, load.succeeded(), load.finished()) : load;
        // A child's task that is only on its way to a free worker does not show that there are no more threads.
        boolean getsNoMore = shown.waiting() && (executor == context || isOutOfThreads());
        int threads = getsNoMore ? Math.max(1, shown.running()) : mostThreads;
        regulator.update(executor.config(), shown, threads, now, () -> areAllParked(executor));
        return regulator.isIdle();
    }

    private boolean isOutOfThreads() {
        return context.poolControl().workers() >= context.limit()
                && pool.queue().backlog() > 0;
    }

    private Load loadOfPool() {
        StatsCounter ofChildren = context.counters();
        ToLongFunction<Ending> ended = ending -> workers.ended(ending) + ofChildren.endedOnWorkers(ending);
        long backlog = pool.queue().backlog();
        // A negative backlog is the number of free workers, so there is no need to visit each.
        long running = context.poolControl().workers() + Math.min(0, backlog);
        // A DelayQueue has a backlog even while none of its tasks is due.
        return hasBusyWorker() ? load((int) Math.max(0, running), backlog > 0, ended) : load(0, false, ended);
    }

    private static Load loadOf(ChildExecutor child) {
        StatsCounter counters = child.context().counters();
        return load(counters.active(), child.hasTask(), counters::endedOnWorkers);
    }

    /** A caller that gives up on a task cancels it, so that counts as a failure. */
    private static Load load(int running, boolean waiting, ToLongFunction<Ending> ended) {
        long succeeded = ended.applyAsLong(Ending.COMPLETED);
        long failed = ended.applyAsLong(Ending.FAILED) + ended.applyAsLong(Ending.CANCELLED);
        return new Load(running, waiting, succeeded, succeeded + failed);
    }

    private boolean areAllParked(ExecutorContext executor) {
        return workers.running()
                .filter(task -> executor == context || task.context() == executor)
                .noneMatch(task -> task.thread().getState() == Thread.State.RUNNABLE);
    }

    private boolean hasBusyWorker() {
        return workers.find(worker -> !worker.counters().isIdle()) != null;
    }
}

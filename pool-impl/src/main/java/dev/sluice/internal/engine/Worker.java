package dev.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.Ending;
import dev.sluice.internal.executor.EndingRecorder;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.executor.Recovery;
import dev.sluice.internal.stats.WorkerCounters;
import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.util.Backoff;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.Timestamps;
import dev.sluice.internal.worker.TaskRunner;
import dev.sluice.internal.worker.WorkerState;
import dev.sluice.internal.workqueue.WorkQueue;
import dev.sluice.internal.workqueue.WorkSource;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One thread's loop: take an element from the queue, run it, count it. While the queue has tasks, it takes no lock.
 *
 * <p>A worker leaves only by retiring. If its loop throws, as it can when memory runs out or a plugged-in queue is
 * faulty, it backs off and starts again as an idle worker. Each task is held only by the method that runs it, so an idle
 * worker keeps none alive.
 */
final class Worker implements Runnable, EndingRecorder {

    /** How soon a worker tries again to retire, if it has had to stay for a {@code DelayQueue}'s task that is not due. */
    static final long RETIRE_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** For {@link ThreadPerTask}: when this was made, if it was started for the queue. Otherwise unknown. */
    final long createdAt;

    private final WorkerManager manager;
    private final SizingPolicy sizing;
    private final WorkerSetup pool;
    private final WorkerState state;
    private final WorkerCounters counters;
    private final PoolControl control;
    private final WorkQueue queue;
    private final Recovery recovery;

    /** Taken by the first call of {@link #run}, so that a thread which a factory has started itself does nothing. */
    private final AtomicBoolean mayRun = new AtomicBoolean();

    private @Nullable Runnable firstTask;

    /** Whether this was started for a token: see {@link SizingPolicy}. */
    private final boolean tokenWorker;

    private boolean firstTokenPending;

    // Made on the worker's thread, before it takes anything, so that running what it has taken cannot fail.
    private @Nullable TaskRunner runner;
    private @Nullable SourceDrainer drainer;

    Worker(
            WorkerManager manager,
            WorkerSetup pool,
            WorkerState state,
            @Nullable Runnable firstTask,
            boolean tokenWorker) {
        this.manager = manager;
        this.pool = pool;
        sizing = manager.sizing;
        this.tokenWorker = tokenWorker;
        createdAt = sizing.threadPerTask && firstTask == null ? System.nanoTime() : Timestamps.UNKNOWN;
        this.state = state;
        this.firstTask = firstTask;
        firstTokenPending = tokenWorker;
        counters = state.counters();
        control = pool.context().poolControl();
        queue = pool.queue();
        recovery = pool.context().recovery();
    }

    boolean isTokenWorker() {
        return tokenWorker;
    }

    WorkerState state() {
        return state;
    }

    /** Starts the thread, or throws and changes nothing. */
    void start() {
        boolean idle = firstTask == null;

        mayRun.set(true);
        if (tokenWorker) {
            sizing.tokenWorkers.incrementAndGet();
        }
        if (idle) {
            queue.onWorkerIdle();
        }
        try {
            state.thread().start();
        } catch (RuntimeException | Error thrown) {
            if (mayRun.getAndSet(false)) { // Otherwise the worker is running, in spite of the failure.
                if (idle) {
                    queue.onWorkerLeaving();
                }
                if (tokenWorker) {
                    sizing.tokenWorkers.decrementAndGet();
                }
                throw thrown;
            }
        }
    }

    @Override
    public void run() {
        if (!mayRun.getAndSet(false)) {
            return;
        }
        long lastReported = -1;
        while (!state.isRetired()) {
            try {
                workUntilRetired();
            } catch (Throwable thrown) {
                if (counters.started() != lastReported) { // Once for each run of failures.
                    lastReported = counters.started();
                    Log.uncaught(pool.context().name(), thrown);
                }
                recovery.request(); // The step that threw may have been a signal.
                Backoff.afterError();
            }
        }
        afterRetiring();
    }

    private void workUntilRetired() {
        if (runner == null) {
            TaskRunner made = TaskRunner.forWorker(this, state.enqueueTime(), pool.hooks());
            drainer = new SourceDrainer(state, made, manager, recovery);
            runner = made;
            state.setRunner(made);
            pool.context().listeners().threadStarted();
        }
        boolean working = firstTokenPending ? drainFirstToken() : runFirstTask();
        while (working) {
            working = runNext();
        }
    }

    private void afterRetiring() {
        Thread.interrupted(); // Listeners and the terminated hook are not tasks to be stopped.
        pool.context().listeners().threadRetired();
        pool.signals().capacityFreed();
        // Read after the retirement, since whoever requested a recovery before that may have relied on this worker.
        while (recovery.isRequested() && control.workers() == 0) {
            Backoff.afterError();
            recovery.runIfDue();
        }
    }

    // Taking an element. Each of these returns false once the worker has retired.

    private boolean runFirstTask() {
        Runnable task = firstTask;
        firstTask = null;
        if (task == null) {
            return runTaken(awaitTask());
        }
        pool.signals().workerBusy();
        state.resetInterrupt();
        runTask(task);
        return true;
    }

    private boolean drainFirstToken() {
        WorkSource source = state.mayTakeTask() ? queue.tokenQueue().takeAny() : null;
        firstTokenPending = false;
        if (source == null) {
            sizing.tokenWorkers.decrementAndGet();
            manager.startIfNeeded(); // Whoever queued a token meanwhile may have relied on this worker.
        } else {
            becomeBusy();
            counters.countStart();
            drain(source, true);
            becomeIdle();
        }
        // This was not started for the backlog, so it leaves that alone, and retires as if it had expired.
        if (!queue.isEmpty() && tryRetire(true)) {
            return false;
        }
        return runTaken(awaitTask());
    }

    private boolean runNext() {
        // Cleared before the word is read. shutdownNow changes the word and then interrupts, so its interrupt survives.
        Thread.interrupted();
        boolean mayPoll = !isSpent() && (!state.controlChanged() || rereadControl());
        Runnable task = mayPoll ? queue.poll(state) : null;
        return runTaken(task != null ? task : awaitTask());
    }

    /** Acts on a change of the control word, and returns whether this worker may take a task. */
    private boolean rereadControl() {
        recovery.runIfDue();
        state.readControl();
        recheckWhileRecovering();
        return state.mayTakeTask();
    }

    /** Makes a worker that is never idle come back to a recovery that has not succeeded yet. */
    private void recheckWhileRecovering() {
        if (recovery.isRequested()) {
            state.forgetControl();
        }
    }

    // Running it.

    private boolean runTaken(@Nullable Runnable element) {
        if (element == null) {
            return false;
        }
        counters.countStart();
        if (element instanceof WorkSource source) {
            drain(source, false);
        } else {
            runTask(element);
        }
        return true;
    }

    private void runTask(Runnable task) {
        try {
            requireNonNull(runner).runOnWorker(task, this);
        } catch (Error thrown) {
            if (counters.isActive()) { // The task was never reached, so its future must not wait for it.
                recordEnding(Ending.FAILED);
                QueuedTasks.fail(task, thrown);
            }
            throw thrown;
        } finally {
            state.callbacks().clear();
        }
    }

    private void drain(WorkSource source, boolean asTokenWorker) {
        try {
            queue.tokenQueue().onTaken(source);
            if (asTokenWorker) {
                sizing.tokenWorkers.decrementAndGet();
            }

            requireNonNull(drainer).drain(source, asTokenWorker);
        } finally {
            counters.countFinish(WorkerCounters.DRAINED);
        }
    }

    @Override
    public ExecutorContext context() {
        return pool.context();
    }

    @Override
    public void recordEnding(Ending ending) {
        counters.countFinish(ending.ordinal());
    }

    @Override
    public void beforeCallbacks() {
        if (state.callbacks().mark()
                && !sizing.hasFinalSize()
                && state.callbacks().report()) {
            manager.startIfQueued();
        }
    }

    // Waiting for one.

    /** Returns null once this worker has retired. */
    private @Nullable Runnable awaitTask() {
        long idleSince = Timestamps.UNKNOWN;
        while (true) {
            becomeIdle();
            recovery.runIfDue();
            long word = state.readControl();
            boolean paused = PoolControl.isPaused(word);
            if (recovery.isRequested() && !state.mustRetire() && (paused || queue.isEmpty())) {
                Backoff.afterError(); // Nothing would wake a parked worker for the next try.
                continue;
            }
            if (paused && !isSpent() && !state.mustRetire()) {
                state.awaitEndOfPause();
                continue;
            }
            long keepAlive = manager.keepAliveNanos(this, word);
            if (keepAlive > 0 && keepAlive != Platform.FOREVER) {
                long now = pool.context().platform().nanoTime();
                idleSince = idleSince == Timestamps.UNKNOWN ? Timestamps.of(now) : idleSince;
                keepAlive -= now - idleSince;
            }
            boolean expired = keepAlive <= 0;
            if (sizing.isSurplus(word, expired)) {
                if (tryRetire(expired)) {
                    return null;
                }
                if (!rereadControl() || queue.isEmpty()) {
                    continue;
                }
            }
            Runnable task = queue.await(state, expired ? RETIRE_RETRY_NANOS : keepAlive);
            if (task != null) {
                recheckWhileRecovering();
                becomeBusy();
                state.resetInterrupt();
                return task;
            }
        }
    }

    /** Whether this may take nothing more from the queue: each task gets a new thread, and this one has had its own. */
    boolean isSpent() {
        return sizing.threadPerTask && counters.started() > 0;
    }

    private boolean tryRetire(boolean expired) {
        boolean retired = manager.tryRetire(this, expired);
        if (!retired) {
            pool.signals().capacityFreed(); // For a moment this worker was not counted as free.
        }
        return retired;
    }

    private void becomeBusy() {
        counters.setIdle(false);
        pool.signals().workerBusy();
    }

    private void becomeIdle() {
        if (!counters.isIdle()) {
            if (runner != null) {
                runner.clear();
            }
            counters.setIdle(true);
            queue.onWorkerIdle();
        }
        pool.signals().checkIdle();
    }
}

package dev.sluice.internal.worker;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.queue.EnqueueTime;
import dev.sluice.internal.stats.WorkerCounters;
import org.jspecify.annotations.Nullable;

/** The part of a worker that its queue and other threads use. */
public final class WorkerState {

    /** No control word has this value once a worker has started, since that has advanced the generation. */
    private static final long NEVER_SEEN = 0;

    private final PoolControl control;
    private final WorkerCounters counters;
    private final InterruptGuard interruptGuard;
    private final CallbackState callbacks;
    private final EnqueueTime enqueueTime = new EnqueueTime();

    /** Set before the worker is added to its set. */
    private @Nullable Thread thread;

    private volatile @Nullable TaskRunner runner;
    private volatile boolean paused;
    volatile boolean retired;

    /** The control word when this worker last acted on the state and the settings. Only it uses this. */
    private long seen = NEVER_SEEN;

    // Its place in a WorkerList, if it is in one.
    volatile @Nullable WorkerState older;

    @Nullable
    WorkerState newer;

    @Nullable
    WorkerList list;

    public WorkerState(ExecutorContext pool, WorkerSet workers, boolean startsIdle) {
        control = pool.poolControl();
        counters = new WorkerCounters(startsIdle);
        interruptGuard = new InterruptGuard(pool.platform());
        callbacks = new CallbackState(workers.inCallbacks);
        enqueueTime.set(pool.enqueueTimeNow());
    }

    public Thread thread() {
        return requireNonNull(thread);
    }

    public void setThread(Thread thread) {
        this.thread = thread;
    }

    public WorkerCounters counters() {
        return counters;
    }

    public InterruptGuard interruptGuard() {
        return interruptGuard;
    }

    public CallbackState callbacks() {
        return callbacks;
    }

    /** Where a queue leaves the enqueue time of the task that this worker has just taken. */
    public EnqueueTime enqueueTime() {
        return enqueueTime;
    }

    public void setRunner(TaskRunner runner) {
        this.runner = runner;
    }

    /** What this worker is running, the task's callbacks included. */
    @Nullable
    RunningTask running() {
        TaskRunner known = runner;
        return known == null || counters.isIdle() ? null : known.running(counters.serial());
    }

    public void interruptIfIn(Object scope) {
        interruptGuard.interruptIfIn(scope, thread());
    }

    public boolean isRetired() {
        return retired;
    }

    /** Whether this worker is waiting out a pause, and holds no task. */
    public boolean isPaused() {
        return paused;
    }

    public void awaitEndOfPause() {
        paused = true;
        try {
            control.awaitChangeFrom(seen);
        } finally {
            paused = false;
        }
    }

    // What the control word asks of this worker.

    /** Reads the word, and remembers it for {@link #controlChanged}. */
    public long readControl() {
        seen = control.get();
        return seen;
    }

    /** Makes {@link #controlChanged} true, so that the worker checks the state again before its next task. */
    public void forgetControl() {
        seen = NEVER_SEEN;
    }

    public boolean controlChanged() {
        return control.get() != seen;
    }

    public boolean mayTakeTask() {
        return !mustRetire() && !control.isPaused();
    }

    public boolean mustRetire() {
        long word = control.get();
        return PoolControl.isStopping(word) || PoolControl.workers(word) > control.limit();
    }

    /** Clears the thread's interrupt flag. If the pool is stopping, that may have been its interrupt, so it is set again. */
    public void resetInterrupt() {
        Thread.interrupted();
        if (control.isStopping()) {
            Thread.currentThread().interrupt();
        }
    }
}

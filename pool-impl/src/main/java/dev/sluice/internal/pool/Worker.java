package dev.sluice.internal.pool;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.Ending;
import dev.sluice.internal.queue.Arrival;
import dev.sluice.internal.task.DecoratedRunnable;
import dev.sluice.internal.wait.Backoff;
import dev.sluice.internal.wait.Log;
import dev.sluice.internal.wait.Platform;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One thread's loop: poll, run, count. While the queue has tasks, it takes no lock, and shares no counter unless it is
 * in the {@link Crowd}.
 *
 * <p>A worker leaves only by retiring. If its loop throws, as it can with no memory or on a faulty queue, it
 * pauses, and starts again as an idle worker.
 */
final class Worker implements Runnable, Account {

    /** How long a worker waits before it asks again, once told that a task which is not yet due needs it. */
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);

    /** No control word is this once a worker has been hired. It makes a worker that is never idle retry a recovery. */
    private static final long UNSEEN = 0;

    /** How long a virtual worker keeps its carrier thread, if its tasks never block. */
    private static final long CARRIER_SLICE = TimeUnit.MILLISECONDS.toNanos(100);

    private final Manager manager;
    private final Control control;
    private final WorkQueue queue;
    private final Saturation saturation;
    private final Recovery recovery;
    private final Tally tally;
    private final Arrival arrival;
    private final Detention detention;
    private final Doorbell doorbell;
    private final @Nullable Reminder reminder;

    /** Taken by the first call of {@link #run}, so a thread that a factory started by itself does nothing. */
    private final AtomicBoolean permitToRun = new AtomicBoolean();

    private @Nullable Thread thread;
    private @Nullable Runnable firstTask;
    private final boolean virtual;
    private long yieldedAt;
    private boolean callTaker;
    private @Nullable Shift shift;
    private volatile @Nullable TaskRunner shown;

    /** Whether this worker is waiting out a pause, with empty hands. */
    private volatile boolean resting;

    /** The control word as of this worker's last look at the state and the settings. */
    private long seen;

    Worker(Manager manager, @Nullable Runnable firstTask, boolean callTaker) {
        this.callTaker = callTaker;
        virtual = manager.hasVirtualThreads();
        yieldedAt = virtual ? System.nanoTime() : 0;
        recovery = manager.recovery();
        this.manager = manager;
        this.firstTask = firstTask;
        control = manager.control();
        queue = manager.queue();
        saturation = manager.saturation();
        tally = new Tally(firstTask == null);
        doorbell = new Doorbell(manager.platform());
        arrival = new Arrival();
        arrival.set(manager.desk().stampNow());
        detention = new Detention(manager.crew(), queue);
        reminder = manager.hasVirtualThreads() && queue instanceof NativeQueue ? new Reminder(manager, this) : null;
    }

    void assign(Thread assigned) {
        thread = assigned;
        permitToRun.set(true);
    }

    /** Returns false if it is too late, because the worker is running. */
    boolean revoke() {
        return permitToRun.getAndSet(false);
    }

    @Override
    public void run() {
        if (!permitToRun.getAndSet(false)) {
            return;
        }
        long lastReported = -1;
        while (true) {
            try {
                workUntilRetired();
                break;
            } catch (Throwable thrown) {
                if (tally.started() != lastReported) { // Once for each run of failures.
                    lastReported = tally.started();
                    Log.uncaught(manager.name(), thrown);
                }
                recovery.request(); // The step that threw may have been a signal.
                Backoff.afterError();
            }
        }
        leave();
    }

    private void workUntilRetired() {
        TaskRunner runner = shown;
        if (runner == null) {
            runner = new TaskRunner(manager, arrival, this);
            shift = new Shift(this, runner, control, recovery);
            shown = runner;
            manager.listeners().threadStarted();
        }
        boolean working = callTaker ? takeCall(runner) : runFirst(runner);
        while (working) {
            working = runNext(runner);
        }
    }

    private void leave() {
        if (reminder != null) {
            reminder.cancel();
        }
        Thread.interrupted(); // Listeners and the terminated hook are not tasks to be stopped.
        manager.listeners().threadRetired();
        manager.capacityFreed();
        // Read after the retirement, since whoever requested a recovery before that may have counted on this worker.
        while (recovery.isRequested() && Control.workers(control.get()) == 0) {
            Backoff.afterError();
            recovery.runIfDue();
        }
    }

    /** See {@link Crew}'s invariant 3. Returns false if this worker has retired. */
    private boolean takeCall(TaskRunner runner) {
        Relay call = mustStandDown() ? null : manager.layers().poolQueue().takeAnyCall();
        callTaker = false;
        if (call == null) {
            manager.crew().callTakerDone();
        } else {
            tally.becomeBusy();
            tally.taskStarted();
            serve(call, true);
            becomeIdle();
        }
        if (!queue.isEmpty()) {
            if (manager.crew().tryRetire(this, true)) {
                return false;
            }
            manager.capacityFreed();
        }
        return start(awaitTask(), runner);
    }

    private void serve(Relay call, boolean hired) {
        Shift own = requireNonNull(shift);
        own.begin(call);
        try {
            call.serve(own, hired);
        } finally {
            score(Tally.SHIFT);
        }
    }

    // Each task is held only by the frame that runs it, so an idle worker keeps none alive.

    private boolean runFirst(TaskRunner runner) {
        Runnable task = firstTask;
        firstTask = null;
        if (task == null) {
            return start(awaitTask(), runner);
        }
        resetInterrupt();
        runTask(task, runner);
        return true;
    }

    private boolean runNext(TaskRunner runner) {
        // Cleared before the word is read: shutdownNow changes the word and then interrupts, so its interrupt survives.
        Thread.interrupted();
        shareCarrier();
        Runnable task = !hasNews() || mayGoOn() ? queue.poll(this) : null;
        return start(task != null ? task : awaitTask(), runner);
    }

    /** Called between tasks. The JVM preempts no virtual thread, so a busy pool would starve all the others. */
    void shareCarrier() {
        if (virtual && System.nanoTime() - yieldedAt >= CARRIER_SLICE) {
            LockSupport.parkNanos(this, 100_000); // Not a yield, after which the scheduler picks the same thread again.
            yieldedAt = System.nanoTime();
        }
    }

    private boolean start(@Nullable Runnable task, TaskRunner runner) {
        if (task == null) {
            return false;
        }
        tally.taskStarted();
        runTask(task, runner);
        return true;
    }

    private void runTask(Runnable task, TaskRunner runner) {
        if (task instanceof Relay relay) {
            serve(relay, false);
            return;
        }
        try {
            runner.runOnWorker(task, this);
        } catch (Error thrown) {
            if (tally.isActive()) { // The task was never reached, so its future must not wait for it.
                count(Ending.FAILED);
                DecoratedRunnable.abandon(task, thrown);
            }
            throw thrown;
        } finally {
            detention.end();
        }
    }

    @Override
    public Desk desk() {
        return manager.desk();
    }

    @Override
    public void count(Ending ending) {
        score(ending.ordinal());
    }

    @Override
    public void callbacksFollow() {
        detention.begin();
    }

    private void score(int outcome) {
        tally.taskEnded(outcome);
        saturation.roomMade();
    }

    private boolean mayGoOn() {
        recovery.runIfDue();
        long word = control.get();
        seen = recovery.isRequested() ? UNSEEN : word;
        return !mustStandDown();
    }

    boolean mustStandDown() {
        return mustLeave() || Control.isPaused(control.get());
    }

    private boolean mustLeave() {
        long word = control.get();
        return Control.isStopping(word)
                || Control.workers(word) > manager.config().maxThreads();
    }

    /** Returns null once this worker has retired. */
    private @Nullable Runnable awaitTask() {
        Crew crew = manager.crew();
        Platform platform = manager.platform();
        boolean clockRunning = false;
        long idleSince = 0;
        while (true) {
            becomeIdle();
            recovery.runIfDue();
            seen = control.get();
            if (recovery.isRequested() && !mustLeave() && (Control.isPaused(seen) || queue.isEmpty())) {
                Backoff.afterError();
                continue;
            }
            if (Control.isPaused(seen) && !mustLeave()) {
                resting = true;
                manager.pause().await(this::hasNews);
                resting = false;
                continue;
            }
            long patience = Platform.FOREVER;
            // A worker that has just been started may not be counted yet.
            if (crew.mayExpire(Control.workers(seen) + (Control.isResizing(seen) ? 1 : 0))) {
                long now = platform.nanoTime();
                idleSince = clockRunning ? idleSince : now;
                clockRunning = true;
                patience = TimeUnit.NANOSECONDS.convert(manager.config().keepAlive()) - (now - idleSince);
            }
            boolean expired = patience <= 0;
            if (crew.isSurplus(seen, expired)) {
                if (crew.tryRetire(this, expired)) {
                    return null;
                }
                manager.capacityFreed();
                if (!mayGoOn() || queue.isEmpty()) {
                    continue; // Whatever kept this worker has gone again.
                }
            }
            Runnable task = await(expired ? PATIENCE : patience);
            if (task != null) {
                yieldedAt = virtual ? System.nanoTime() : 0;
                seen = recovery.isRequested() ? UNSEEN : seen;
                tally.becomeBusy();
                resetInterrupt();
                return task;
            }
        }
    }

    private @Nullable Runnable await(long nanos) {
        return reminder == null || nanos == Platform.FOREVER ? queue.await(this, nanos) : reminder.await(nanos);
    }

    private void becomeIdle() {
        if (!tally.isIdle()) {
            TaskRunner runner = shown;
            if (runner != null) {
                runner.rest();
            }
            tally.becomeIdle();
            queue.workerIdles();
        }
        manager.quiescence().signal();
    }

    /** Clears the flag, and sets it again if the pool is stopping, in case it was shutdownNow's that was cleared. */
    void resetInterrupt() {
        Thread.interrupted();
        if (Control.isStopping(control.get())) {
            Thread.currentThread().interrupt();
        }
    }

    /** Whether the state, the workers or the settings have changed since this worker last looked. */
    boolean hasNews() {
        return control.get() != seen;
    }

    /** Interrupts this worker if it is in {@code place}: see {@link Doorbell}. */
    void interruptIn(Object place) {
        doorbell.ring(place, thread());
    }

    boolean isResting() {
        return resting;
    }

    /** What this worker is running, its callbacks included. */
    @Nullable
    Running running() {
        TaskRunner runner = shown;
        return runner == null || tally.isIdle() ? null : runner.peek(tally.serial());
    }

    Thread thread() {
        return requireNonNull(thread);
    }

    Tally tally() {
        return tally;
    }

    Arrival arrival() {
        return arrival;
    }

    Detention detention() {
        return detention;
    }

    Doorbell doorbell() {
        return doorbell;
    }
}

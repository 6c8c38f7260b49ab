package dev.sluice.internal.pool;

import dev.sluice.api.Ending;
import dev.sluice.api.PoolListener;
import dev.sluice.internal.queue.Arrival;
import dev.sluice.internal.task.DecoratedRunnable;
import dev.sluice.internal.task.FutureHost;
import dev.sluice.internal.task.OwnFuture;
import dev.sluice.internal.task.Referee;
import dev.sluice.internal.wait.Backoff;
import dev.sluice.internal.wait.Log;
import dev.sluice.internal.wait.Platform;
import org.jspecify.annotations.Nullable;

/** Runs tasks on one thread, tells the listeners, and gives each task exactly one ending. */
final class TaskRunner implements Referee {

    private final Thread thread = Thread.currentThread();
    private final Manager manager;
    private final Platform platform;
    private final Hooks hooks;
    private final Arrival arrival;
    private final Control control;
    private final Account own;
    private Account account;
    private Listeners listeners;

    private final Ledger.Pen pen = new Ledger.Pen();

    private final Hand hand = new Hand();

    private boolean counted;
    /** When the running task started, if it is being timed. */
    private long startedAt = Arrival.UNKNOWN;

    TaskRunner(Manager manager, Arrival arrival, Account account) {
        this.manager = manager;
        this.platform = manager.platform();
        this.hooks = manager.hooks();
        this.arrival = arrival;
        this.own = account;
        this.account = account;
        this.listeners = account.desk().listeners();
        this.control = manager.control();
    }

    /** Runs {@code task} between the pool's hooks, and reports what a plain task throws.  */
    void runOnWorker(Runnable task, Account runFor) {
        serve(runFor);
        pen.countStart();
        while (!takeUp(task)) {
            Backoff.afterError();
        }
        Throwable failure = hooks == Hooks.NONE ? run(task) : runBetweenHooks(task);
        if (failure != null) {
            callbacksFollow();
            Log.uncaught(manager.name(), failure);
        }
    }

    /** Returns false if there is no memory, with which the task itself would get nowhere. */
    private boolean takeUp(Runnable task) {
        try {
            // A pause may have begun between the worker's last look and its poll, and this task have come after that.
            // The poll orders this read after the pause, so it can be opaque.
            while (Control.isPaused(control.getOpaque())) {
                hand.empty();
                manager.pause().await(() -> !manager.pause().isOn());
            }
            hand.take(task);
            return true;
        } catch (Error noMemory) {
            return false;
        }
    }

    Platform platform() {
        return platform;
    }

    private void serve(Account runFor) {
        if (account != runFor) { // Seldom so, and storing a reference costs a barrier.
            account = runFor;
            listeners = runFor.desk().listeners();
            pen.writeIn(runFor.desk().ledger());
        }
    }

    /** Lets go of the last task, and of its key or lane. */
    void rest() {
        serve(own);
        hand.empty();
    }

    /** For another thread: the task that is running, or that has just run. */
    @Nullable
    Running peek(long serial) {
        Runnable task = hand.peek();
        return task == null ? null : new Running(thread, task, account, serial, startedAt);
    }

    private @Nullable Throwable runBetweenHooks(Runnable task) {
        try {
            hooks.beforeExecute(thread, task);
        } catch (Throwable thrown) {
            fail(task, thrown);
            return thrown;
        }
        Throwable failure = run(task);
        callbacksFollow();
        try {
            hooks.afterExecute(task, failure);
        } catch (Throwable thrown) {
            Log.uncaught(manager.name(), thrown);
        }
        return failure;
    }

    /** Returns what a plain task threw. A future keeps its failure to itself. */
    @Nullable
    Throwable run(Runnable task) {
        OwnFuture<?> future = OwnFuture.of(task);
        if (future == null) {
            return runPlain(task);
        }
        counted = false;
        try {
            future.runFor(this);
        } catch (Throwable thrown) { // Not the task's, which its future keeps, but a failure to end that future.
            if (!counted) {
                bodyEnded(task, null);
                fail(task, thrown);
            }
            return thrown;
        }
        if (!counted) {
            bodyEnded(task, null);
            book(future.endingElsewhere());
        }
        return null;
    }

    private @Nullable Throwable runPlain(Runnable task) {
        Throwable failure = null;
        bodyStarts(task);
        try {
            task.run();
        } catch (Throwable thrown) {
            failure = thrown;
        }
        bodyEnded(task, failure);
        book(failure == null ? Ending.COMPLETED : Ending.FAILED);
        return failure;
    }

    /** Ends a task that {@code cause} kept from running. */
    private void fail(Runnable task, Throwable cause) {
        listeners.taskFailed(task, cause);
        book(Ending.FAILED);
        callbacksFollow();
        try {
            DecoratedRunnable.abandon(task, cause);
        } catch (Throwable thrown) { // A future made elsewhere runs its maker's code as it is cancelled.
            Log.uncaught(manager.name(), thrown);
        }
    }

    @Override
    public boolean watchesCurrentThread() {
        return Thread.currentThread() == thread;
    }

    @Override
    public boolean isWorkerOf(FutureHost host) {
        return isWorker() && host instanceof Venue venue && venue.desk().manager() == manager;
    }

    private boolean isWorker() {
        return own instanceof Worker;
    }

    @Override
    public void bodyStarts(Object work) {
        if (listeners.isTiming()) {
            startedAt = Arrival.stamp(platform.nanoTime());
            long arrived = arrival.take();
            listeners.taskStarted(
                    work, arrived == Arrival.UNKNOWN ? PoolListener.UNKNOWN_WAIT : Math.max(0, startedAt - arrived));
        }
    }

    @Override
    public void bodyEnded(Object work, @Nullable Throwable failure) {
        if (startedAt != Arrival.UNKNOWN) {
            long ran = platform.nanoTime() - startedAt;
            startedAt = Arrival.UNKNOWN;
            if (isWorker()) {
                account.desk().ledger().countBusyTime(ran);
            }
            listeners.taskFinished(work, ran);
        }
        if (failure != null) {
            listeners.taskFailed(work, failure);
        }
    }

    @Override
    public void callbacksFollow() {
        account.callbacksFollow();
    }

    @Override
    public void count(Ending ending) {
        counted = true;
        book(ending);
    }

    private void book(Ending ending) {
        pen.countEnd(ending);
        account.count(ending);
    }
}

package dev.sluice.internal.pool;

import dev.sluice.api.PoolState;
import dev.sluice.internal.task.Callbacks;
import dev.sluice.internal.wait.Headroom;
import dev.sluice.internal.wait.Platform;
import dev.sluice.internal.wait.Waiters;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The way from RUNNING to TERMINATED, for a pool and for each of its layers.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>A change of state is carried out whole before any users' code hears of it: see {@link Callbacks}.
 *   <li>Termination waits for a change, and then for its callbacks, so that TERMINATED is heard last. It does not wait
 *       long for one that blocks, which may be waiting for termination itself.
 *   <li>A change that an {@code Error} cuts short is finished by {@link Recovery}.
 * </ol>
 */
public abstract class Lifecycle {

    /** How often a thread that waits for termination looks for what no other thread is left to do. */
    private static final long LOOK_EVERY = 100_000_000;

    /** One thread's change of state. It is listed until it runs, which is after the change's callbacks. */
    private final class Change implements Runnable {
        final Thread thread = Thread.currentThread();

        @Override
        public void run() {
            synchronized (changes) {
                changes.remove(this);
            }
            attempt();
        }
    }

    private final Platform platform;
    private final Listeners listeners;
    private final Recovery recovery;
    private final List<Change> changes = new ArrayList<>();
    private final AtomicBoolean finishing = new AtomicBoolean();

    /** Not a latch, whose timed wait ignores its timeout on Java 25 if it finds the heap full. */
    private final Waiters finishWaiters = Waiters.plain(Platform.system());

    private final Runnable finish = this::finish;

    /** Lets one thread at a time take tasks out, so that each is in the list that a caller gets. */
    private final Object stopLock = new Object();

    /** Tasks taken out, which the next {@code shutdownNow} to succeed returns. Guarded by {@link #stopLock}. */
    private List<Runnable> unrun = new ArrayList<>();

    /** Whether tasks may have been left behind in STOP. */
    private volatile boolean stopFailed;

    private volatile boolean ended;
    private volatile boolean finished;
    private volatile @Nullable Thread finisher;

    protected Lifecycle(Platform platform, Listeners listeners, Recovery recovery) {
        this.platform = platform;
        this.listeners = listeners;
        this.recovery = recovery;
    }

    /** Returns false if the state was that far already. */
    protected abstract boolean advanceTo(PoolState target);

    /** Makes everybody act on the state. It may be repeated. */
    protected abstract void applyState();

    /** Interrupts the running tasks, and moves the others to {@code unrun}. It may be repeated. */
    protected abstract void stopTasks(List<Runnable> unrun);

    /** Whether this has been shut down. It is asked very often, and must be cheap. */
    protected abstract boolean isShutDown();

    /** Returns whether no task or thread is left, and sees to it that none can come. It may be repeated. */
    protected abstract boolean tryEnd();

    /** Runs once, just before TERMINATED is told. It must not throw. */
    protected abstract void terminated();

    public final void shutdown() {
        Headroom.check();
        follow(PoolState.SHUTDOWN);
        recovery.finishPromises();
    }

    /** {@code beforeInterrupts} runs once no task can start, while the running ones are still undisturbed. */
    public final List<Runnable> shutdownNow(@Nullable Runnable beforeInterrupts) {
        Headroom.check();
        AtomicReference<List<Runnable>> taken = new AtomicReference<>(new ArrayList<>());
        change(() -> {
            moveTo(PoolState.STOP, beforeInterrupts);
            synchronized (stopLock) { // Claimed before the callbacks run, since one of them may call this method too.
                takeTasksOut();
                List<Runnable> empty = taken.get();
                taken.set(unrun);
                unrun = empty;
            }
        });
        try {
            recovery.finishPromises();
            return taken.get();
        } catch (Error noMemory) {
            keepForNextCall(taken.get());
            throw noMemory;
        }
    }

    private void keepForNextCall(List<Runnable> taken) {
        synchronized (stopLock) {
            if (unrun.isEmpty()) {
                unrun = taken;
            } else {
                unrun.addAll(taken);
            }
        }
    }

    /** Moves to {@code state}. For STOP, that is a layer following its pool, which takes the tasks out itself. */
    public final void follow(PoolState state) {
        change(() -> moveTo(state, null));
    }

    /** Repeats the change to {@code state}, which this is in. */
    public final void repeat(PoolState state) {
        if (state == PoolState.SHUTDOWN || state == PoolState.STOP) {
            change(() -> {
                applyState();
                if (stopFailed && state == PoolState.STOP) {
                    takeTasksOut();
                }
            });
        }
    }

    /** Says that an error has kept a task from being taken out, though this may have stopped. */
    public final void leftTaskBehind() {
        stopFailed = true;
        recovery.request();
    }

    private void moveTo(PoolState target, @Nullable Runnable beforeSignals) {
        Runnable announcement = () -> listeners.stateChanged(target);
        if (advanceTo(target) && !listeners.isEmpty()) {
            Callbacks.run(announcement);
        }
        if (beforeSignals != null) {
            beforeSignals.run();
        }
        applyState();
    }

    private void takeTasksOut() {
        synchronized (stopLock) {
            stopFailed = false;
            stopTasks(unrun);
        }
    }

    /** Runs {@code steps}, and then the callbacks that they have set off. */
    @SuppressWarnings("try") // The deferral acts through the thread.
    public final void change(Runnable steps) {
        Change change = new Change();
        synchronized (changes) {
            changes.add(change);
        }
        try (Callbacks deferral = Callbacks.defer(platform)) {
            try {
                steps.run();
            } catch (Error thrown) {
                leftTaskBehind();
                throw thrown;
            } finally {
                Callbacks.thenRun(change);
            }
        }
    }

    /** Terminates if that is possible. Called after anything that could allow it; it never throws. */
    public final void attempt() {
        if (!isShutDown() || ended) {
            return;
        }
        try {
            if (!isHeldUp() && tryEnd()) {
                ended = true;
                Callbacks.run(finish);
            }
        } catch (RuntimeException | Error thrown) {
            recovery.request();
        }
    }

    /** A change is listed before it moves the state, so whoever has seen the state finds the change here. */
    protected final boolean isHeldUp() {
        synchronized (changes) {
            return !changes.isEmpty();
        }
    }

    private void finish() {
        if (!finishing.getAndSet(true)) {
            finisher = Thread.currentThread();
            terminated();
            listeners.stateChanged(PoolState.TERMINATED);
            finisher = null;
            finished = true;
            finishWaiters.signalAll();
        }
    }

    /** Whether the caller is a callback that termination would wait for. */
    public final boolean isInCallback() {
        Thread self = Thread.currentThread();
        Thread origin = Callbacks.origin();
        synchronized (changes) {
            return self == finisher
                    || changes.stream().anyMatch(change -> change.thread == self || change.thread == origin);
        }
    }

    final boolean isFinished() {
        return finished;
    }

    /** Does what an error, or a callback that blocks, has kept another thread from doing. */
    public final void catchUp() {
        Headroom.check();
        recovery.runIfDue();
        attempt();
        if (ended) {
            finish();
        }
    }

    /** Waits until TERMINATED has been told. */
    public final boolean awaitFinish(long nanos) throws InterruptedException {
        Platform clock = Platform.system();
        long start = clock.startOfWait(nanos);
        while (true) {
            catchUp();
            long remaining = clock.remaining(start, nanos);
            if (finished
                    || finishWaiters.await(() -> finished ? true : null, Math.min(remaining, LOOK_EVERY)) != null) {
                return true;
            }
            if (remaining <= LOOK_EVERY) {
                return false;
            }
        }
    }
}

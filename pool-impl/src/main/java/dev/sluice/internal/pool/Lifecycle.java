package dev.sluice.internal.pool;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.api.PoolState;
import dev.sluice.internal.queue.Arrival;
import dev.sluice.internal.task.Callbacks;
import dev.sluice.internal.wait.Headroom;
import dev.sluice.internal.wait.Platform;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The way from RUNNING to TERMINATED, for a pool and for each of its layers.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>A change of state is carried out whole before any users' code hears of it: see {@link Callbacks}.
 *   <li>Termination waits for a change, and then for its callbacks, so that TERMINATED is heard last. It waits for the
 *       callbacks for a second at most, since they may block, or be waiting for termination themselves.
 *   <li>A change that an {@code Error} cuts short is finished by {@link Recovery}.
 * </ol>
 */
public abstract class Lifecycle {
    private static final long CALLBACK_PATIENCE = 1_000_000_000;

    /** How often a thread that waits for termination looks for what invariants 2 and 3 leave to it. */
    private static final long LOOK_EVERY = 100_000_000;

    /** One thread's change of state, and then its callbacks. It is the last of those itself. */
    private final class Change implements Runnable {
        final Thread thread = Thread.currentThread();
        volatile long carriedOutAt = Arrival.UNKNOWN;

        boolean isOverdue() {
            long since = carriedOutAt;
            return since != Arrival.UNKNOWN && platform.nanoTime() - since >= CALLBACK_PATIENCE;
        }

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
    private final CountDownLatch finished = new CountDownLatch(1);
    private final Runnable finish = this::finish;

    /** Tasks that a failed {@code shutdownNow} took out, which the next one returns. Guarded by {@link #changes}. */
    private @Nullable List<Runnable> unclaimed;

    private volatile boolean ended;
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
        change(PoolState.SHUTDOWN, null, null);
    }

    /** {@code beforeInterrupts} runs once no task can start, while the running ones are still undisturbed. */
    public final List<Runnable> shutdownNow(@Nullable Runnable beforeInterrupts) {
        Headroom.check();
        List<Runnable> unrun = claimUnrun();
        try {
            change(PoolState.STOP, beforeInterrupts, unrun);
            return unrun;
        } catch (RuntimeException | Error thrown) {
            keepUnrun(unrun);
            throw thrown;
        }
    }

    /** For a layer whose pool has moved on, and takes the tasks out itself if it has stopped. */
    public final void follow(PoolState state) {
        change(state, null, null);
    }

    /** Repeats the change to {@code state}, which this is in. */
    public final void repeat(PoolState state) {
        if (state == PoolState.SHUTDOWN) {
            change(state, null, null);
        } else if (state == PoolState.STOP) {
            List<Runnable> unrun = claimUnrun();
            try {
                change(state, null, unrun);
            } finally {
                keepUnrun(unrun);
            }
        }
    }

    private List<Runnable> claimUnrun() {
        synchronized (changes) {
            List<Runnable> unrun = unclaimed == null ? new ArrayList<>() : unclaimed;
            unclaimed = null;
            return unrun;
        }
    }

    private void keepUnrun(List<Runnable> unrun) {
        synchronized (changes) {
            if (unclaimed == null || unclaimed.isEmpty()) {
                unclaimed = unrun;
            } else {
                unclaimed.addAll(unrun);
            }
        }
    }

    @SuppressWarnings("try") // The deferral acts through the thread.
    private void change(PoolState target, @Nullable Runnable beforeInterrupts, @Nullable List<Runnable> unrun) {
        Change change = new Change();
        Runnable announcement = () -> listeners.stateChanged(target);
        synchronized (changes) {
            changes.add(change);
        }
        try (Callbacks deferral = Callbacks.defer()) {
            try {
                if (advanceTo(target)) {
                    Callbacks.run(announcement);
                }
                if (beforeInterrupts != null) {
                    beforeInterrupts.run();
                }
                applyState();
                if (unrun != null) {
                    stopTasks(unrun);
                }
            } catch (Error thrown) {
                recovery.request();
                throw thrown;
            } finally {
                change.carriedOutAt = Arrival.stamp(platform.nanoTime());
                Callbacks.run(change);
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
            for (int i = 0; i < changes.size(); i++) {
                if (!changes.get(i).isOverdue()) {
                    return true;
                }
            }
            return false;
        }
    }

    private void finish() {
        if (!finishing.getAndSet(true)) {
            finisher = Thread.currentThread();
            terminated();
            listeners.stateChanged(PoolState.TERMINATED);
            finisher = null;
            finished.countDown();
        }
    }

    /** Whether the caller is a callback that termination would wait for. */
    public final boolean isInCallback() {
        Thread self = Thread.currentThread();
        synchronized (changes) {
            return self == finisher || changes.stream().anyMatch(change -> change.thread == self);
        }
    }

    final boolean isFinished() {
        return finished.getCount() == 0;
    }

    /** Does what an error, or a callback that blocks, has kept another thread from doing. */
    public final void catchUp() {
        Headroom.check();
        recovery.runIfDue();
        boolean changing;
        synchronized (changes) {
            changing = !changes.isEmpty();
        }
        if (changing) {
            attempt();
        }
        if (ended) {
            finish();
        }
    }

    /** Waits until TERMINATED has been told. */
    public final boolean awaitFinish(long nanos) throws InterruptedException {
        Platform clock = Platform.system();
        long start = clock.startOfWait(nanos);
        while (!isFinished()) {
            catchUp();
            long remaining = clock.remaining(start, nanos);
            if (!isFinished()
                    && !finished.await(Math.min(remaining, LOOK_EVERY), NANOSECONDS)
                    && remaining <= LOOK_EVERY) {
                return false;
            }
        }
        return true;
    }
}

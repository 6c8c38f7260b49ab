package dev.sluice.internal.executor;

import dev.sluice.api.PoolState;
import dev.sluice.internal.callback.Callbacks;
import dev.sluice.internal.stats.Listeners;
import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.wait.EventCount;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The way from RUNNING to TERMINATED, for a pool and for each of its child executors.
 *
 * <pre>
 *   RUNNING  --shutdown()----&gt; SHUTDOWN     accepts no task; the queue drains
 *   either   --shutdownNow()-&gt; STOP         interrupts running tasks; hands the queued ones back
 *   either   -----------------&gt; TERMINATED   in the three steps below
 * </pre>
 *
 * <p>An executor has <em>ended</em> once it has no task left, and a pool no worker. Then the end is <em>announced</em> to the
 * hook and the listeners. A pool is reported as terminated only when its threads have died as well.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>A transition is carried out whole before any users' code runs for it. {@link Callbacks} defers that code.
 *   <li>Termination waits for each transition and its callbacks, so that listeners hear TERMINATED last. It gives up on
 *       a callback that blocks, which may itself be waiting for termination.
 *   <li>A transition that an {@code Error} interrupts is finished by {@link Recovery}.
 * </ol>
 */
public abstract class Lifecycle {

    /** How often a thread that waits for termination checks for work that no other thread is left to do. */
    private static final long POLL_NANOS = 100_000_000;

    /** One thread's transition. It stays listed until it is run, which is after the callbacks that it set off. */
    private final class Transition implements Runnable {
        final Thread thread = Thread.currentThread();

        @Override
        public void run() {
            synchronized (transitions) {
                transitions.remove(this);
            }
            tryTerminate();
        }
    }

    private final Platform platform;
    private final Listeners listeners;
    private final Recovery recovery;
    private final List<Transition> transitions = new ArrayList<>();
    private final Runnable announceTermination = this::announceTermination;

    /** Not a latch, whose timed wait ignores its timeout on Java 25 if it finds the heap full. */
    private final EventCount terminationWaiters = EventCount.plain(Platform.system());

    /** Lets one thread at a time take tasks out, so that each task is in the list that some caller gets. */
    private final Object stopLock = new Object();

    /** The tasks taken out, for the next {@code shutdownNow} that returns. Guarded by {@link #stopLock}. */
    private List<Runnable> unrun = new ArrayList<>();

    /** Whether an error may have left tasks queued in STOP. */
    private volatile boolean tasksLeftBehind;

    // The steps of termination, in order.
    private volatile boolean ended;
    private final AtomicBoolean announcing = new AtomicBoolean();
    private volatile @Nullable Thread announcer;
    private volatile boolean announced;

    protected Lifecycle(ExecutorContext context) {
        platform = context.platform();
        listeners = context.listeners();
        recovery = context.recovery();
    }

    /** Returns false if the state was that far already. */
    protected abstract boolean advanceTo(PoolState target);

    /** Wakes every thread that has to act on the state. It may be repeated. */
    protected abstract void applyState();

    /** Interrupts the running tasks, and moves the others to {@code unrun}. It may be repeated. */
    protected abstract void stopTasks(List<Runnable> unrun);

    /** A cheap first test of whether termination is possible, which is made very often. */
    protected abstract boolean mayEnd();

    /** Returns whether no task or worker is left, and makes sure that none can come. It may be repeated. */
    protected abstract boolean tryEnd();

    /** Runs once, just before the listeners hear TERMINATED. It must not throw. */
    protected abstract void terminated();

    // Transitions.

    public final void shutdown() {
        StackSpace.check();
        moveTo(PoolState.SHUTDOWN);
        recovery.completePending();
    }

    /** {@code beforeInterrupts} runs once no task can start, while the running ones are still undisturbed. */
    public final List<Runnable> shutdownNow(@Nullable Runnable beforeInterrupts) {
        StackSpace.check();
        AtomicReference<List<Runnable>> taken = new AtomicReference<>(new ArrayList<>());
        inTransition(() -> {
            advanceAndApply(PoolState.STOP, beforeInterrupts);
            synchronized (stopLock) { // The list is claimed before the callbacks run, which may call this method too.
                takeTasksOut();
                List<Runnable> empty = taken.get();
                taken.set(unrun);
                unrun = empty;
            }
        });
        try {
            recovery.completePending();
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

    /** Changes the state, and takes no task out. A child uses this to follow its pool, which takes them out itself. */
    public final void moveTo(PoolState state) {
        inTransition(() -> advanceAndApply(state, null));
    }

    /** Repeats the steps of the transition to {@code state}, which is the present one. */
    public final void recover(PoolState state) {
        if (state == PoolState.SHUTDOWN || state == PoolState.STOP) {
            inTransition(() -> {
                applyState();
                if (tasksLeftBehind && state == PoolState.STOP) {
                    takeTasksOut();
                }
            });
        }
    }

    /** See {@link PoolSignals#taskLeftBehind}. */
    public final void taskLeftBehind() {
        tasksLeftBehind = true;
        recovery.request();
    }

    /** Runs {@code steps}, and then the callbacks that they set off, under all three invariants. */
    @SuppressWarnings("try") // The deferral acts through the thread.
    public final void inTransition(Runnable steps) {
        Transition transition = new Transition();
        synchronized (transitions) {
            transitions.add(transition);
        }
        try (Callbacks deferral = Callbacks.defer(platform)) {
            try {
                steps.run();
            } catch (Error thrown) {
                taskLeftBehind();
                throw thrown;
            } finally {
                Callbacks.thenRun(transition);
            }
        }
    }

    private void advanceAndApply(PoolState target, @Nullable Runnable inBetween) {
        Runnable announcement = () -> listeners.stateChanged(target); // Allocated while nothing has changed.
        if (advanceTo(target) && !listeners.isEmpty()) {
            Callbacks.run(announcement);
        }
        if (inBetween != null) {
            inBetween.run();
        }
        applyState();
    }

    private void takeTasksOut() {
        synchronized (stopLock) {
            tasksLeftBehind = false;
            stopTasks(unrun);
        }
    }

    /** A transition is listed before it changes the state, so a thread that has seen the new state finds it here. */
    protected final boolean isInTransition() {
        synchronized (transitions) {
            return !transitions.isEmpty();
        }
    }

    // Termination.

    /** Terminates if that is possible. It is called after anything that could allow it, and never throws. */
    public final void tryTerminate() {
        if (!mayEnd() || ended) {
            return;
        }
        try {
            if (!isInTransition() && tryEnd()) {
                ended = true;
                Callbacks.run(announceTermination);
            }
        } catch (RuntimeException | Error thrown) {
            recovery.request();
        }
    }

    private void announceTermination() {
        if (!announcing.getAndSet(true)) {
            announcer = Thread.currentThread();
            terminated();
            listeners.stateChanged(PoolState.TERMINATED);
            announcer = null;
            announced = true;
            terminationWaiters.signalAll();
        }
    }

    /** Does the steps that an error, or a callback that blocks, has kept another thread from doing. */
    public final void helpTerminate() {
        StackSpace.check();
        recovery.runIfDue();
        tryTerminate();
        if (ended) {
            announceTermination();
        }
    }

    /** Whether the listeners have heard TERMINATED. */
    protected final boolean isAnnounced() {
        return announced;
    }

    /** Waits until the listeners have heard TERMINATED. Returns false if the time ran out. */
    public boolean awaitTermination(long nanos) throws InterruptedException {
        Platform clock = Platform.system();
        long start = clock.startOfWait(nanos);
        while (true) {
            helpTerminate();
            long remaining = clock.remaining(start, nanos);
            if (announced
                    || terminationWaiters.await(() -> announced ? true : null, Math.min(remaining, POLL_NANOS))
                            != null) {
                return true;
            }
            if (remaining <= POLL_NANOS) {
                return false;
            }
        }
    }

    /** An executor's {@code awaitTermination}. */
    public interface TerminationWait {
        boolean await(long timeout, TimeUnit unit) throws InterruptedException;
    }

    /**
     * The wait in {@code close()}. An interrupt stops the executor and cancels its queued futures, and the flag is kept.
     * It is given the executor's public methods, since a user's subclass may override them.
     */
    public static void awaitClosed(TerminationWait termination, Supplier<List<Runnable>> shutdownNow) {
        boolean interrupted = false;
        boolean terminated = false;
        while (!terminated) {
            try {
                terminated = termination.await(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
                shutdownNow.get().forEach(QueuedTasks::cancel);
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Whether the caller is in a callback that termination waits for, and so must not wait for termination. */
    public final boolean isInCallback() {
        Thread self = Thread.currentThread();
        Thread origin = Callbacks.origin();
        synchronized (transitions) {
            for (Transition transition : transitions) {
                if (transition.thread == self || transition.thread == origin) {
                    return true;
                }
            }
        }
        return self == announcer;
    }
}

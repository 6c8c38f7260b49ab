package dev.sluice.internal.engine;

import dev.sluice.api.PoolConfig;
import dev.sluice.internal.adaptive.Regulator;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.worker.ExitingThreads;
import dev.sluice.internal.worker.WorkerSet;
import dev.sluice.internal.worker.WorkerState;
import dev.sluice.internal.workqueue.WorkQueue;
import java.lang.System.Logger.Level;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Starts and retires workers, as the {@link SizingPolicy} says. A subclass keeps the count in the control word.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>No task is accepted, or rejected, by a count of workers that is about to change. A submitter that finds a start or
 *       a retirement under way waits for it, if its decision depends on it.
 *   <li>A retiring worker changes the control word and then checks the queue. A submitter queues its task and then checks
 *       the word. At least one sees the other, and makes sure that the task has a worker.
 * </ol>
 */
public abstract class WorkerManager {

    final PoolControl control;
    final WorkQueue queue;
    final WorkerSet workers;
    final ExitingThreads exiting;
    final WorkerThreadFactory factory;
    final SizingPolicy sizing;

    /**
     * Held while the control word's {@code resizing} bit is set. It is not a monitor, since its holder may wait for a queue's
     * lock, which before Java 24 would pin a virtual thread's carrier.
     */
    final ReentrantLock resizeLock = new ReentrantLock();

    private final WorkerSetup setup;
    private final ExecutorContext context;

    /** The queue's capacity, which under {@code maxWait} may be less than the setting. Written under {@link #resizeLock}. */
    private volatile int capacity;

    /** Whether the last start failed, so that a run of failures is logged once. */
    private volatile boolean failing;

    WorkerManager(WorkerSetup setup, SizingPolicy sizing) {
        this.setup = setup;
        this.sizing = sizing;
        context = setup.context();
        control = context.poolControl();
        queue = setup.queue();
        workers = setup.workers();
        exiting = setup.exiting();
        factory = setup.factory();
        capacity = control.config().queueCapacity();
    }

    /** Starts a worker if {@code wanted} holds for the control word at that moment. If this throws, nothing has changed. */
    abstract boolean tryStart(LongPredicate wanted, @Nullable Runnable firstTask, boolean tokenWorker);

    /** Retires the calling, idle worker. If it is still needed, it stays or gets a successor. A throw changes nothing. */
    abstract boolean tryRetire(Worker worker, boolean expired);

    /** How long an idle worker should wait for a task, before it tries to retire. */
    abstract long keepAliveNanos(Worker worker, long word);

    /** Whether the pool is as it was when {@code seen} was read, with no start or retirement under way. */
    public abstract boolean isStableSince(long seen);

    /** Gives a start or a retirement that is under way the time to finish. */
    public abstract void awaitStable();

    /** Starts an idle worker, if there are fewer than the core threads. */
    public abstract boolean prestartCoreThread();

    /** Starts a worker with this task, unless the pool has shut down or has grown past {@code expected} workers. */
    boolean start(Runnable firstTask, int expected) throws StartFailure {
        return startIf(word -> mayAccept(word, expected), firstTask, false);
    }

    static boolean mayAccept(long word, int expected) {
        return PoolControl.isRunning(word) && PoolControl.workers(word) <= expected;
    }

    /** Starts workers while the queue needs them. It never throws, but returns a failure that leaves no worker. */
    public final @Nullable Throwable startIfNeeded() {
        try {
            do {
                startForQueue();
                // The worker that this has relied on may have been one whose thread has failed to start.
            } while (!hasWorker() && sizing.tasksNeedMoreThan(0, control.get()));
            return null;
        } catch (StartFailure failure) {
            return ifNoWorker(failure.cause());
        } catch (RuntimeException | Error thrown) {
            context.recovery().request();
            return ifNoWorker(thrown);
        }
    }

    private void startForQueue() throws StartFailure {
        // The first tests take no lock. A worker may be retiring, so they assume that it is.
        long seen = control.get();
        int atLeast = Math.max(0, PoolControl.workers(seen) - (PoolControl.isResizing(seen) ? 1 : 0));
        boolean needed = sizing.tasksNeedMoreThan(atLeast, seen);
        while (needed) {
            needed = startIf(word -> sizing.tasksNeedMoreThan(PoolControl.workers(word), word), null, false);
        }
        needed = sizing.tokensNeedMoreThan(atLeast, seen);
        while (needed) {
            needed = startIf(word -> sizing.tokensNeedMoreThan(PoolControl.workers(word), word), null, true);
        }
    }

    /** Like {@link #startIfNeeded}, and cheaper where the queue is mostly empty. */
    final void startIfQueued() {
        try {
            if (!queue.isEmpty()) {
                startIfNeeded();
            }
        } catch (RuntimeException | Error thrown) { // A plugged-in queue can throw.
            context.recovery().request();
        }
    }

    /** For a task that a child executor has accepted. Returns the failure, if there is no worker and none can start. */
    public final @Nullable Throwable ensureWorker() {
        try {
            boolean started = false;
            while (!started && !hasWorker() && sizing.allowsMoreThan(0, control.get())) {
                started =
                        startIf(word -> PoolControl.workers(word) == 0 && sizing.allowsMoreThan(0, word), null, false);
            }
            return null;
        } catch (StartFailure failure) {
            return ifNoWorker(failure.cause());
        } catch (Error noMemory) {
            return ifNoWorker(noMemory);
        }
    }

    /** Whether some worker's thread has started, and will check the queue before it exits. */
    boolean hasWorker() {
        return control.workers() > 0;
    }

    private @Nullable Throwable ifNoWorker(Throwable failure) {
        if (hasWorker()) {
            return null;
        }
        if (failure instanceof Error) { // Its cause may pass, and there is no worker to try again.
            context.recovery().request();
        }
        return failure;
    }

    final boolean startIf(LongPredicate wanted, @Nullable Runnable firstTask, boolean tokenWorker) throws StartFailure {
        factory.checkNotInFactory();
        try {
            boolean started = tryStart(wanted, firstTask, tokenWorker);
            if (started && failing) {
                failing = false;
            }
            return started;
        } catch (RuntimeException | Error thrown) {
            if (!failing && !(thrown instanceof StartFailure.NullThread)) {
                failing = true;
                Log.log(Level.WARNING, context.name(), "could not start a thread", thrown);
            }
            throw new StartFailure(thrown);
        } finally {
            setup.signals().checkIdle(); // A thread that tried to terminate meanwhile has given up.
        }
    }

    /** This calls the user's factory, so the caller must hold up no other thread meanwhile. */
    final Worker newWorker(@Nullable Runnable firstTask, boolean tokenWorker) {
        Worker worker =
                new Worker(this, setup, new WorkerState(context, workers, firstTask == null), firstTask, tokenWorker);
        Thread thread = factory.newThread(worker);
        context.platform().track(thread);
        worker.state().setThread(thread);
        return worker;
    }

    /** Replaces the settings, unless they are no longer the {@code expected} ones. If this throws, it changes nothing. */
    @SuppressWarnings("ReferenceEquality") // Like a CAS, this asks whether anybody has replaced the object.
    public final boolean replaceConfig(PoolConfig expected, PoolConfig replacement) {
        beginResize();
        try {
            if (control.config() != expected) {
                return false;
            }
            int wanted = control.regulator().capacity(replacement);
            if (wanted != capacity) {
                queue.resize(wanted);
                capacity = wanted;
            }
            control.regulator().configure(replacement, control.workers()); // Only now, since a resize can throw.
            control.setConfig(replacement);
            return true;
        } finally {
            endResize(0);
            setup.signals().checkIdle();
        }
    }

    /** Puts in force what the pool's regulator has decided, and returns whether that was anything new. */
    public final boolean followRegulator() {
        PoolConfig config = control.config();
        Regulator regulator = control.regulator();
        return (regulator.limit(config) != control.limit() || regulator.capacity(config) != capacity)
                && replaceConfig(config, config);
    }

    /** Waits for a resize that is under way, and returns the control word as that has left it. */
    final long stableWord() {
        resizeLock.lock();
        try {
            return control.get();
        } finally {
            resizeLock.unlock();
        }
    }

    /** Returns the control word as it was. */
    final long beginResize() {
        resizeLock.lock();
        return control.beginResize();
    }

    final void endResize(int workersGained) {
        control.endResize(workersGained);
        resizeLock.unlock();
    }
}

package dev.sluice.internal.pool;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.api.Growth;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.internal.wait.Log;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongPredicate;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Starts and retires workers, one at a time.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>The worker count changes only under the lock, with the resizing bit set. A worker is counted only once its
 *       thread has started, so no task is ever accepted on the strength of a thread that then fails to start.
 *   <li>A retiring worker sets the bit and then looks at the queue; a submitter queues its task and then looks at the
 *       bit. One of the two sees the other, and the worker stays or the submitter hires.
 *   <li>Under {@code QUEUE_FIRST} the pool's own tasks get more than the core threads only by filling the queue. A layer's
 *       call gets a <em>call taker</em>: a worker that takes a call out of turn, and retires if it then finds a backlog.
 * </ol>
 */
final class Crew {

    /** No thread could be started. Every count is as it was. */
    static final class StartFailure extends Exception {
        private static final long serialVersionUID = 1;

        StartFailure(Throwable reason) {
            super(null, reason, false, false);
        }

        Throwable reason() {
            return requireNonNull(getCause());
        }
    }

    /** The reason for a failure to start, when the factory returned null. */
    static final class ThreadRefused extends IllegalStateException {
        private static final long serialVersionUID = 1;

        ThreadRefused() {
            super("the thread factory returned null");
        }
    }

    /** How long to wait for another thread's call of the factory, which may need a lock that this thread holds. */
    private static final Duration FACTORY_PATIENCE = Duration.ofSeconds(1);

    /** Holds the crew whose factory this thread is in. It is an array so that clearing it cannot fail. */
    private static final ThreadLocal<@Nullable Object[]> IN_FACTORY_OF = ThreadLocal.withInitial(() -> new Object[1]);

    private final ReentrantLock lock = new ReentrantLock();

    /** Saves racing submitters from making threads that only one of them can start. Nothing else depends on it. */
    private final ReentrantLock factoryTurn = new ReentrantLock();

    /** Call takers that have yet to take a call, or to find that there is none. */
    private final AtomicInteger callTakers = new AtomicInteger();

    private final Manager manager;
    private final Control control;
    private final WorkQueue queue;
    private volatile ThreadFactory factory;
    private volatile Roster roster = Roster.EMPTY;

    /** Whether the last start failed, so that a run of failures is logged once. */
    private volatile boolean failing;

    /** Whether the last wait for the factory timed out, so that later ones need not. */
    private volatile boolean turnIsStuck;

    Crew(Manager manager, ThreadFactory factory) {
        this.manager = manager;
        this.factory = factory;
        control = manager.control();
        queue = manager.queue();
    }

    Roster roster() {
        return roster;
    }

    ThreadFactory factory() {
        return factory;
    }

    void setFactory(ThreadFactory factory) {
        this.factory = factory;
    }

    /** Starts a worker, unless the pool has shut down or has grown past {@code expected} workers. */
    boolean hire(@Nullable Runnable firstTask, int expected) throws StartFailure {
        return hireIf(firstTask, false, word -> Control.isRunning(word) && Control.workers(word) <= expected);
    }

    /** Starts workers while queued tasks need them. It never throws, but returns a failure that leaves none. */
    @Nullable
    Throwable hireIfShort() {
        try {
            long seen = control.get();
            int atLeast = Math.max(0, Control.workers(seen) - (Control.isResizing(seen) ? 1 : 0));
            boolean isShort = tasksNeedMore(seen, atLeast);
            while (isShort) {
                isShort = hireIf(null, false, word -> tasksNeedMore(word, Control.workers(word)));
            }
            isShort = callsNeedMore(seen, atLeast);
            while (isShort) {
                isShort = hireIf(null, true, word -> callsNeedMore(word, Control.workers(word)));
            }
            return null;
        } catch (StartFailure failure) {
            return ifNoWorker(failure.reason());
        } catch (RuntimeException | Error thrown) {
            manager.recovery().request();
            return ifNoWorker(thrown);
        }
    }

    /** Like {@link #hireIfShort}, and cheaper where the queue is mostly empty. */
    void hireIfQueued() {
        try {
            if (!queue.isEmpty()) {
                hireIfShort();
            }
        } catch (RuntimeException | Error thrown) {
            manager.recovery().request();
        }
    }

    /** Whoever queued a call meanwhile may have counted this taker, and so hired no other. */
    void callTakerDone() {
        callTakers.decrementAndGet();
        hireIfShort();
    }

    private @Nullable Throwable ifNoWorker(Throwable failure) {
        if (Control.workers(control.get()) > 0) {
            return null;
        }
        if (failure instanceof Error) { // It may pass, and there is no worker to try again.
            manager.recovery().request();
        }
        return failure;
    }

    /** Starts a worker if there is none, for a task that a layer holds. Returns the failure, if that leaves none. */
    @Nullable
    Throwable hireIfNone() {
        try {
            hireIf(
                    null,
                    false,
                    word -> Control.workers(word) == 0 && !Control.isStopping(word) && !Control.hasEnded(word));
            return null;
        } catch (StartFailure failure) {
            return ifNoWorker(failure.reason());
        } catch (Error noMemory) {
            return ifNoWorker(noMemory);
        }
    }

    /** Whether the queued tasks are owed more than this many workers. */
    private boolean tasksNeedMore(long word, int workers) {
        if (!mayGrow(word, workers)) {
            return false;
        }
        if (workers == 0) {
            return !queue.isEmpty();
        }
        PoolConfig config = manager.config();
        boolean growsFirst = workers < config.coreThreads() || config.growth() == Growth.THREADS_FIRST;
        // In a pause no thread would take a task, so the backlog would never shrink.
        return !Control.isPaused(word) && (growsFirst ? queue.backlog() > 0 : queue.overflows());
    }

    /** A layer's tasks never fill the queue, so waiting for that would never grow the pool for them. */
    private boolean callsNeedMore(long word, int workers) {
        return mayGrow(word, workers)
                && !Control.isPaused(word)
                && manager.layers().callsQueued().get() > callTakers.get()
                && queue.backlog() > 0;
    }

    private boolean mayGrow(long word, int workers) {
        return !Control.isStopping(word)
                && !Control.hasEnded(word)
                && workers < manager.config().maxThreads();
    }

    private boolean hireIf(@Nullable Runnable firstTask, boolean callTaker, LongPredicate wanted) throws StartFailure {
        if (IN_FACTORY_OF.get()[0] == this) {
            throw new StartFailure(new IllegalStateException("the thread factory submitted a task to its own pool"));
        }
        boolean hasTurn =
                Uninterruptibles.tryLockUninterruptibly(factoryTurn, turnIsStuck ? Duration.ZERO : FACTORY_PATIENCE);
        turnIsStuck = !hasTurn;
        try {
            // Asked under the lock, where the count is true, both before the factory is troubled and after.
            if (!whileSteady(wanted)) {
                return false;
            }
            Worker worker = new Worker(manager, firstTask, callTaker);
            Thread thread = newThread(worker);
            return resize(word -> wanted.test(word) ? start(worker, thread, firstTask == null, callTaker ? 1 : 0) : 0)
                    > 0;
        } catch (RuntimeException | Error thrown) {
            if (!failing && !(thrown instanceof ThreadRefused)) {
                failing = true;
                Log.log(Level.WARNING, manager.name(), "could not start a thread", thrown);
            }
            throw new StartFailure(thrown);
        } finally {
            if (hasTurn) {
                factoryTurn.unlock();
            }
            manager.mayBeIdle();
        }
    }

    private Thread newThread(Worker worker) {
        @Nullable Object[] inFactoryOf = IN_FACTORY_OF.get();
        Object outer = inFactoryOf[0];
        inFactoryOf[0] = this;
        Thread thread;
        try {
            thread = factory.newThread(worker);
        } finally {
            inFactoryOf[0] = outer;
        }
        if (thread == null) {
            throw new ThreadRefused();
        }
        if (thread.getState() != Thread.State.NEW) {
            throw new IllegalThreadStateException("the thread factory returned a thread that was already started");
        }
        return thread;
    }

    private int start(Worker worker, Thread thread, boolean idle, int takers) {
        worker.assign(thread);
        Roster.Joining joining = roster.join(worker, manager.hasVirtualThreads());
        roster = joining.with();
        callTakers.addAndGet(takers);
        if (idle) {
            queue.workerIdles();
        }
        try {
            thread.start();
        } catch (RuntimeException | Error thrown) {
            if (worker.revoke()) {
                if (idle) {
                    queue.workerLeaves();
                }
                roster.leaveCrowd(worker);
                callTakers.addAndGet(-takers);
                roster = joining.afterFalseStart();
                throw thrown;
            }
        }
        failing = false;
        return 1;
    }

    /** Whether an idle worker that has read {@code word} should try to retire. */
    boolean isSurplus(long word, boolean expired) {
        return Control.isStopping(word)
                || Control.workers(word) > manager.config().maxThreads()
                || (expired && mayExpire(Control.workers(word)))
                || (Control.state(word) == PoolState.SHUTDOWN && queue.isEmpty());
    }

    /** Whether the pool will neither grow nor shrink, for as long as its settings stand. */
    boolean hasFinalSize() {
        int workers = Control.workers(control.get());
        return workers >= manager.config().maxThreads() && !mayExpire(workers);
    }

    boolean mayExpire(int workers) {
        PoolConfig config = manager.config();
        return config.coreThreadsTimeOut() || workers > config.coreThreads();
    }

    /** Retires an idle worker, unless it turns out to be needed. */
    boolean tryRetire(Worker worker, boolean expired) {
        // Others may have retired while this one waited for the lock.
        return resize(word -> isSurplus(word, expired) && leaveUnlessNeeded(worker, word) ? -1 : 0) < 0;
    }

    private boolean leaveUnlessNeeded(Worker worker, long word) {
        int others = Control.workers(word) - 1;
        boolean left = false;
        queue.workerLeaves();
        try {
            if (!tasksNeedMore(word, others) && !callsNeedMore(word, others)) { // Invariant 2.
                manager.lifecycle().expectExit(Thread.currentThread());
                roster = roster.without(worker);
                left = true;
            }
            return left;
        } finally {
            if (!left) {
                queue.workerStays();
            }
        }
    }

    /** Runs {@code change}, which is given the control word and returns how many workers it gained. */
    int resize(LongToIntFunction change) {
        lock.lock();
        int gained = 0;
        long word = control.beginResize();
        try {
            gained = change.applyAsInt(word);
            return gained;
        } finally {
            control.endResize(gained);
            lock.unlock();
        }
    }

    void awaitResize() {
        whileSteady(word -> true);
    }

    private boolean whileSteady(LongPredicate question) {
        lock.lock();
        try {
            return question.test(control.get());
        } finally {
            lock.unlock();
        }
    }
}

package dev.sluice.internal.workqueue;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.api.Growth;
import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.executor.PoolSignals;
import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.Timestamps;
import dev.sluice.internal.wait.EventCount;
import dev.sluice.internal.worker.WorkerSet;
import dev.sluice.internal.worker.WorkerState;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A pool on any other {@code BlockingQueue}. Workers block inside that queue, so they are woken by an interrupt.
 *
 * <p>A worker is still counted as free for a moment after it has taken a task, and a submitter may rely on it. So each
 * worker, once it is no longer counted, checks whether the pool needs another.
 */
public final class BlockingQueueAdapter implements WorkQueue {

    /** How long a blocked submitter can take to notice a shutdown, or that it may start a thread. */
    private static final long OFFER_NANOS = MILLISECONDS.toNanos(10);

    private final String poolName;
    private final BlockingQueue<Runnable> queue;
    private final PoolControl control;
    private final WorkerSet workers;
    private final PoolSignals signals;
    private final Platform platform;
    private final AtomicInteger freeWorkers = new AtomicInteger();
    private final PurgeTracker purges = new PurgeTracker();

    @SuppressWarnings("UnnecessaryLambda") // Made once, so that waking the workers allocates nothing.
    private final Consumer<WorkerState> interruptIfBlocked = worker -> worker.interruptIfIn(this);

    /** Where submitters wait if an offer never succeeds: the queue holds nothing, and no worker waits in it. */
    private final @Nullable EventCount room;

    private volatile boolean timing;

    public BlockingQueueAdapter(
            String poolName,
            BlockingQueue<Runnable> queue,
            PoolControl control,
            WorkerSet workers,
            PoolSignals signals,
            Platform platform,
            boolean threadPerTask) {
        boolean isHandOff = control.config().queueCapacity() == 0;
        room = threadPerTask && isHandOff ? EventCount.plain(platform) : null;
        this.poolName = poolName;
        this.queue = queue;
        this.control = control;
        this.workers = workers;
        this.signals = signals;
        this.platform = platform;
    }

    @Override
    public BlockingQueue<Runnable> asBlockingQueue() {
        return queue;
    }

    @Override
    public boolean isEmpty() {
        return queue.isEmpty();
    }

    @Override
    public TokenQueue tokenQueue() {
        throw new IllegalStateException(
                "Pool \"" + poolName + "\" is on a " + queue.getClass().getName()
                        + ", but lanes and keys need the built-in queue. Use queueCapacity(...), or a SluiceQueue.");
    }

    @Override
    public void setTiming(boolean on) {
        timing = on;
    }

    @Override
    public long oldestEnqueueTime() {
        return enqueueTimeOf(queue.peek());
    }

    /** The queue has no place for a time, so only a future has one. */
    private static long enqueueTimeOf(@Nullable Runnable task) {
        return task instanceof TaskFuture<?> future ? future.enqueueTime() : Timestamps.UNKNOWN;
    }

    @Override
    public void resize(int capacity) {
        throw new IllegalArgumentException("queueCapacity is " + capacity + ", but the capacity of a "
                + queue.getClass().getName() + " cannot be changed. Build the pool with queueCapacity(...) instead.");
    }

    @Override
    public boolean offer(Runnable task, boolean canGrow) {
        if (timing && task instanceof TaskFuture<?> future) {
            future.setEnqueueTime(Timestamps.of(platform.nanoTime()));
        }
        return queue.offer(task);
    }

    @Override
    public boolean offerToFreeWorker(Runnable task) {
        return backlog() < 0 && offer(task, true);
    }

    @Override
    public boolean mayBeOverbooked() {
        return control.config().growth() == Growth.THREADS_FIRST; // Two submitters may have seen one free worker.
    }

    @Override
    public <R> @Nullable R awaitRoom(Runnable task, long nanos, Supplier<@Nullable R> admit, Supplier<R> recheck)
            throws InterruptedException {
        long start = platform.startOfWait(nanos);
        while (true) {
            R result = admit.get();
            long remaining = platform.remaining(start, nanos);
            if (result != null || remaining <= 0) {
                return result;
            }
            if (room != null) {
                return room.await(admit, remaining);
            }
            if (queue.offer(task, Math.min(remaining, OFFER_NANOS), NANOSECONDS)) {
                return recheck.get();
            }
        }
    }

    @Override
    public void signalRoom() {
        wakeSubmitters();
    }

    @Override
    public void wakeSubmitters() {
        if (room != null) { // Otherwise the queue wakes them, and they check the pool after each short wait.
            room.signalAll();
        }
    }

    @Override
    public @Nullable Runnable poll(WorkerState worker) {
        return receive(worker, queue.poll());
    }

    @Override
    public @Nullable Runnable await(WorkerState worker, long nanos) {
        Runnable task = receive(worker, block(worker, nanos));
        if (task != null) {
            // Busy first: starting a thread may be slow, and isDrained spins until this worker is busy or blocks again.
            worker.counters().setIdle(false);
            freeWorkers.decrementAndGet();
            signals.startWorkersIfNeeded();
        }
        return task;
    }

    private @Nullable Runnable block(WorkerState worker, long nanos) {
        worker.interruptGuard().enter(this);
        try {
            if (worker
                    .controlChanged()) { // The interrupt for that change may have been sent before the guard let it in.
                return null;
            }
            return nanos == Platform.FOREVER ? queue.take() : queue.poll(nanos, NANOSECONDS);
        } catch (InterruptedException e) {
            return null;
        } finally {
            worker.interruptGuard().exit();
        }
    }

    private @Nullable Runnable receive(WorkerState worker, @Nullable Runnable task) {
        if (task == null || !purges.claim(task)) {
            return null;
        }
        if (timing) {
            worker.enqueueTime().set(enqueueTimeOf(task));
        }
        return task;
    }

    @Override
    public void onWorkerIdle() {
        freeWorkers.incrementAndGet();
    }

    @Override
    public void onWorkerLeaving() {
        freeWorkers.decrementAndGet();
    }

    @Override
    public void onWorkerStaying() {
        onWorkerIdle();
    }

    @Override
    public void wakeWorkers() {
        workers.forEach(interruptIfBlocked);
        if (queue instanceof UnwrappingPriorityQueue view) {
            view.cancelOrphans(); // Workers that were paused may retire, or block, without a poll that would do so.
        }
    }

    @Override
    public long backlog() {
        return (long) queue.size() - freeWorkers.get();
    }

    /**
     * A worker may have taken a task, and not yet have marked itself busy. So this interrupts each blocked worker, and
     * waits until it blocks again, which shows that it had none.
     */
    @Override
    public boolean isQuiescent(List<WorkerState> idle) {
        if (!queue.isEmpty()) {
            return false;
        }
        for (WorkerState worker : idle) {
            long entries = worker.interruptGuard().entries();
            while (entries > 0 && worker.interruptGuard().entries() == entries && !worker.isPaused()) {
                if (!worker.counters().isIdle() || worker.isRetired()) {
                    return false;
                }
                worker.interruptIfIn(this);
                platform.yieldNow();
            }
        }
        return true;
    }

    @Override
    @SuppressWarnings("CollectionIncompatibleType")
    public boolean remove(Runnable task) {
        return queue.remove(new IdentityProbe(task)) && purges.claim(task);
    }

    @Override
    public void removeIf(Predicate<Runnable> filter, Consumer<Runnable> removed) {
        for (Runnable task : queue.toArray(new Runnable[0])) {
            if (filter.test(task) && remove(task)) {
                removed.accept(task);
            }
        }
    }

    @Override
    public void removeAll(Consumer<Runnable> removed) {
        List<Runnable> tasks = new ArrayList<>(queue.size());
        int passed = 0;
        try {
            queue.drainTo(tasks);
            while (passed < tasks.size()) {
                Runnable task = tasks.get(passed++);
                if (purges.claim(task)) {
                    removed.accept(task);
                }
            }
        } finally {
            while (passed < tasks.size()) { // Only after an error. Nobody will get these, so nobody must wait for them.
                QueuedTasks.cancel(tasks.get(passed++));
            }
        }
        removeIf(task -> true, removed); // A delay queue drains only what is due.
    }

    @Override
    public long purge() {
        return purges.purge(queue);
    }
}

package dev.sluice.internal.pool;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.api.Growth;
import dev.sluice.internal.queue.Arrival;
import dev.sluice.internal.queue.Ticket;
import dev.sluice.internal.task.Endings;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.wait.Platform;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A pool on any other {@code BlockingQueue}. Workers block inside the queue, so they are woken by interrupt.
 *
 * <p>A worker still counts as free for a moment after it has got a task, and a submitter may count on it. So each
 * worker, once it no longer counts, checks whether the pool is short of one.
 */
final class ForeignQueue implements WorkQueue {

    /** How long a blocked submitter can take to notice a shutdown, or a thread that it may start. */
    private static final long OFFER_SLICE = MILLISECONDS.toNanos(10);

    private final Manager manager;
    private final BlockingQueue<Runnable> queue;
    private final Platform platform;
    private final AtomicInteger freeWorkers = new AtomicInteger();
    private final Purges purges = new Purges();

    @SuppressWarnings("UnnecessaryLambda") // Made once, so that waking the workers allocates nothing.
    private final Consumer<Worker> interruptIfBlocked = worker -> worker.interruptIn(this);

    private volatile boolean timing;

    ForeignQueue(Manager manager, BlockingQueue<Runnable> queue, Platform platform) {
        this.manager = manager;
        this.queue = queue;
        this.platform = platform;
    }

    @Override
    public BlockingQueue<Runnable> asBlockingQueue() {
        return queue;
    }

    @Override
    public void setTiming(boolean on) {
        timing = on;
    }

    @Override
    public boolean offer(Runnable task, boolean canGrow) {
        if (timing && task instanceof TaskFuture<?> future) {
            future.setArrival(Arrival.stamp(platform.nanoTime()));
        }
        return queue.offer(task);
    }

    @Override
    public boolean offerToFreeWorker(Runnable task) {
        return backlog() < 0 && offer(task, true);
    }

    @Override
    public boolean offerWithoutWaking(Runnable task) {
        return false;
    }

    @Override
    public boolean mayBeOverbooked() {
        return manager.config().growth() == Growth.THREADS_FIRST; // Two submitters may have seen one free worker.
    }

    @Override
    public void addDetained(int delta) {} // A worker does not count as free until it has polled.

    @Override
    public @Nullable Verdict awaitRoom(Runnable task, long nanos) throws InterruptedException {
        long start = platform.startOfWait(nanos);
        while (true) {
            long seen = manager.control().get();
            Verdict verdict = manager.admission().admit(task).unlessFull();
            long remaining = platform.remaining(start, nanos);
            if (verdict != null || remaining <= 0) {
                return verdict;
            }
            if (queue.offer(task, Math.min(remaining, OFFER_SLICE), NANOSECONDS)) {
                return manager.admission().confirm(task, seen, true);
            }
        }
    }

    @Override
    public @Nullable Runnable poll(Worker worker) {
        return receive(worker, queue.poll());
    }

    @Override
    public @Nullable Runnable await(Worker worker, long nanos) {
        Runnable task = receive(worker, block(worker, nanos));
        if (task != null) {
            worker.tally().becomeBusy(); // Hiring may be slow, and awaitIdle must not wait at the door for it.
            freeWorkers.decrementAndGet();
            manager.crew().hireIfShort();
        }
        return task;
    }

    private @Nullable Runnable block(Worker worker, long nanos) {
        worker.doorbell().connect(this);
        try {
            if (worker.hasNews()) { // It may have come just before the doorbell was connected.
                return null;
            }
            return nanos == Platform.FOREVER ? queue.take() : queue.poll(nanos, NANOSECONDS);
        } catch (InterruptedException e) {
            return null;
        } finally {
            worker.doorbell().disconnect(this);
        }
    }

    private @Nullable Runnable receive(Worker worker, @Nullable Runnable task) {
        if (task == null || !purges.claim(task)) {
            return null;
        }
        if (timing) {
            worker.arrival().set(task instanceof TaskFuture<?> future ? future.arrival() : Arrival.UNKNOWN);
        }
        return task;
    }

    @Override
    public long backlog() {
        return (long) queue.size() - freeWorkers.get();
    }

    @Override
    public boolean overflows() {
        return false;
    }

    @Override
    public int handedOver(int size) {
        return 0;
    }

    @Override
    public void workerIdles() {
        freeWorkers.incrementAndGet();
    }

    @Override
    public void workerLeaves() {
        freeWorkers.decrementAndGet();
    }

    @Override
    public void workerStays() {
        workerIdles();
    }

    /** The queue cannot say whether it has just given a task to a worker, so each is called to the door. */
    @Override
    public boolean isDrained(Roster roster) {
        if (!queue.isEmpty()) {
            return false;
        }
        for (Worker worker : roster.workers().toList()) {
            long visits = worker.doorbell().visits();
            while (visits > 0 && worker.doorbell().visits() == visits && !worker.isResting()) {
                if (!worker.tally().isIdle() || manager.crew().roster() != roster) {
                    return false;
                }
                worker.interruptIn(this);
                platform.giveWay();
            }
        }
        return true;
    }

    @Override
    public void wakeWorkers(Roster roster) {
        roster.forEach(interruptIfBlocked);
        if (queue instanceof OrderedByTask view) {
            view.dropOrphans(); // Workers that were paused may leave, or block, without a look.
        }
    }

    @Override
    public void wakeSubmitters() {} // They look again after each slice.

    @Override
    public void signalRoom() {}

    @Override
    @SuppressWarnings("CollectionIncompatibleType")
    public boolean remove(Runnable task) {
        return queue.remove(new SameAs(task)) && purges.claim(task);
    }

    @Override
    public boolean removeIfFirst(Runnable task) {
        return remove(task);
    }

    @Override
    public boolean isEmpty() {
        return queue.isEmpty();
    }

    @Override
    public long queuedBehind(Ticket future) {
        return 0;
    }

    @Override
    public boolean staysFull() {
        return false;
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
    public long oldestArrival() {
        return queue.peek() instanceof TaskFuture<?> future ? future.arrival() : Arrival.UNKNOWN;
    }

    @Override
    public long purge() {
        return purges.purge(queue);
    }

    @Override
    public void drain(Consumer<Runnable> removed) {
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
            while (passed < tasks.size()) { // Only after an error: nobody will get these, so nobody must wait for them.
                Endings.abandon(tasks.get(passed++));
            }
        }
        removeIf(task -> true, removed); // A delay queue drains only what is due.
    }

    @Override
    public void resize(int capacity) {
        throw new IllegalArgumentException("queueCapacity is " + capacity + ", but the capacity of a "
                + queue.getClass().getName() + " cannot be changed. Build the pool with queueCapacity(...) instead.");
    }
}

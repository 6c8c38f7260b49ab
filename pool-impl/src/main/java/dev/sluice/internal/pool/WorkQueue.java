package dev.sluice.internal.pool;

import dev.sluice.internal.queue.Ticket;
import java.util.concurrent.BlockingQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the manager needs from a queue. One side is {@link NativeQueue}, the other {@link ForeignQueue}. */
interface WorkQueue {

    BlockingQueue<Runnable> asBlockingQueue();

    /** Unlike {@link #asBlockingQueue}, this sees the relays' calls. */
    boolean isEmpty();

    /** Whether to note when each task arrives. */
    void setTiming(boolean on);

    // For submitters.

    /**
     * Queues the task if there is room, counting the workers that hold no task as room. One in {@link Detention}
     * counts only as a last resort, when the pool cannot grow.
     */
    boolean offer(Runnable task, boolean canGrow);

    /** Queues the task if that takes no lock and no wake-up, and so needs no {@link Headroom}. */
    boolean offerWithoutWaking(Runnable task);

    /** After an offer in a pool that can grow: whether the worker that it counted on may not be coming. */
    boolean mayBeOverbooked();

    /** Queues the task if some worker is free to take it at once. */
    boolean offerToFreeWorker(Runnable task);

    /** Repeats the admission of {@code task} until it is not refused as full. Returns null if the time ran out. */
    @Nullable
    Verdict awaitRoom(Runnable task, long nanos) throws InterruptedException;

    // For workers.

    @Nullable
    Runnable poll(Worker worker);

    /** Waits for a task. Returns null when the time is up, or sooner if {@link Worker#hasNews} or on an interrupt. */
    @Nullable
    Runnable await(Worker worker, long nanos);

    // For sizing.

    /** Queued tasks less free workers. */
    long backlog();

    /** Whether more tasks wait than the capacity allows, having been let in for a worker that is not coming. */
    boolean overflows();

    /** How many of {@code size} tasks are beyond the capacity only because a free worker is about to take them. */
    int handedOver(int size);

    /** A worker has run out of tasks, or is about to start with none. It is idle until {@link #await} gives it one. */
    void workerIdles();

    /** Counts the workers in {@link Detention}, whose callbacks may block, or wait for a task of this pool. */
    void addDetained(int delta);

    /** An idle worker is leaving, or failed to start. */
    void workerLeaves();

    /** Undoes {@link #workerLeaves}. */
    void workerStays();

    /** Given that all of {@code roster} look idle: whether no task is queued, or in hand and not yet counted. */
    boolean isDrained(Roster roster);

    void wakeWorkers(Roster roster);

    void wakeSubmitters();

    /** Tells a blocked submitter that the pool may have room for it. */
    void signalRoom();

    // For taking tasks out. Whoever gets a task out of the queue counts its ending.

    /** Removes this very task, and not one that is merely equal to it. A future that knows its slot is not searched for. */
    boolean remove(Runnable task);

    /** Removes a task that was the first a moment ago, unless somebody else has taken it. */
    boolean removeIfFirst(Runnable task);

    /** Removes each task that matches, and gives it to {@code removed}. */
    void removeIf(Predicate<Runnable> filter, Consumer<Runnable> removed);

    /** When the first task arrived, if that is known. */
    long oldestArrival();

    /** Removes the cancelled futures, and returns how many. */
    long purge();

    /** About how many tasks came after this one, or 0 if that is not known. */
    long queuedBehind(Ticket future);

    /** Whether {@link #offer} is sure to fail until a task ends or is taken out. Only the built-in queue can say. */
    boolean staysFull();

    /** Removes every task, and gives each to {@code removed}. */
    void drain(Consumer<Runnable> removed);

    void resize(int capacity);
}

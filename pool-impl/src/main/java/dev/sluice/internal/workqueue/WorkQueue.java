package dev.sluice.internal.workqueue;

import dev.sluice.internal.queue.IndexedElement;
import dev.sluice.internal.worker.WorkerState;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the engine needs from a pool's queue. {@link SluiceQueueAdapter} provides it for the built-in queue, and
 * {@link BlockingQueueAdapter} for any other, and the defaults here are for that. Whoever gets a task out of the queue records its ending.
 */
public interface WorkQueue {

    /** The queue as users see it, which does not show tokens. */
    BlockingQueue<Runnable> asBlockingQueue();

    /** Whether there is neither a task nor a token. */
    boolean isEmpty();

    /** How child executors ask for workers. Only the built-in queue has that, and any other throws. */
    TokenQueue tokenQueue();

    /** How many of the elements are tokens. */
    default int tokens() {
        return 0;
    }

    /** Whether to record each task's enqueue time. */
    void setTiming(boolean on);

    /** The enqueue time of the first task, if that is known. */
    long oldestEnqueueTime();

    void resize(int capacity);

    // For submitters.

    /**
     * Queues the task if there is room. Each free worker is room for one task. A worker that is running callbacks counts
     * as free only if the pool cannot grow.
     */
    boolean offer(Runnable task, boolean canGrow);

    /** Like {@link #offer}, but declines if a worker would have to be woken. So it needs no check for stack space. */
    default boolean offerWithoutWaking(Runnable task) {
        return false;
    }

    /** Queues the task if some worker is free to take it at once. */
    boolean offerToFreeWorker(Runnable task);

    /** After an offer in a pool that can grow: whether the free worker that it counted on may be busy after all. */
    boolean mayBeOverbooked();

    /**
     * Calls {@code admit} whenever there may be room for {@code task}, until that gives a result. A queue that can only
     * be waited on by offering calls {@code confirm} once the task is in. Returns null if the time ran out.
     */
    <R> @Nullable R awaitRoom(Runnable task, long nanos, Supplier<@Nullable R> admit, Supplier<R> recheck)
            throws InterruptedException;

    /** Wakes one blocked submitter, if there is any. */
    void signalRoom();

    void wakeSubmitters();

    // For workers.

    /** For a worker that has just finished a task. */
    @Nullable
    Runnable poll(WorkerState worker);

    /** For an idle worker. Returns null when the time is up, on an interrupt, or if the control word has changed. */
    @Nullable
    Runnable await(WorkerState worker, long nanos);

    /** A worker has run out of tasks, or is about to start with none. It is idle until {@link #await} gives it one. */
    void onWorkerIdle();

    /** Stops counting on an idle worker. On return, an offer that counted on it has either landed or will fail. */
    void onWorkerLeaving();

    /** Undoes {@link #onWorkerLeaving}. */
    void onWorkerStaying();

    void wakeWorkers();

    // For sizing and statistics.

    /** The number of elements less the number of free workers. */
    long backlog();

    /** Whether more tasks wait than the capacity allows, because some were let in for a worker that is not coming. */
    default boolean isOverCapacity() {
        return false;
    }

    /** How many of {@code size} tasks are beyond the capacity only because a free worker is about to take them. */
    default int handedOff(int size) {
        return 0;
    }

    /** Given that all of {@code workers} look idle: whether no element is queued, or taken and not yet counted. */
    boolean isQuiescent(List<WorkerState> workers);

    // For taking tasks out.

    /** Removes this very task, and not one that is merely equal to it. */
    boolean remove(Runnable task);

    /** Removes a task that was the first a moment ago, unless another thread has taken it. */
    default boolean removeIfFirst(Runnable task) {
        return remove(task);
    }

    /** Removes each task that matches, and gives it to {@code removed}. */
    void removeIf(Predicate<Runnable> filter, Consumer<Runnable> removed);

    void removeAll(Consumer<Runnable> removed);

    /** Removes the cancelled futures, and returns how many. */
    long purge();

    /** About how many tasks came after this one, or 0 if that is not known. */
    default long queuedBehind(IndexedElement future) {
        return 0;
    }
}

package dev.sluice.internal.workqueue;

import dev.sluice.api.PoolConfig;
import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.executor.PoolSignals;
import dev.sluice.internal.executor.Recovery;
import dev.sluice.internal.queue.BlockingSegmentedQueue;
import dev.sluice.internal.queue.ConsumerCredits;
import dev.sluice.internal.queue.Cursor;
import dev.sluice.internal.queue.IndexedElement;
import dev.sluice.internal.queue.QueueOwner;
import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.worker.WorkerSet;
import dev.sluice.internal.worker.WorkerState;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A pool on a {@code SluiceQueue}. Workers and submitters park on its conditions, and its {@link ConsumerCredits} say
 * exactly how many tasks have no free worker.
 */
public final class SluiceQueueAdapter implements WorkQueue, QueueOwner {

    /** Ends a worker's wait without a task. */
    @SuppressWarnings("UnnecessaryLambda") // It is compared by identity.
    private static final Runnable CONTROL_CHANGED = () -> {};

    private final BlockingQueue<Runnable> view;
    private final BlockingSegmentedQueue<Runnable> queue;
    private final ConsumerCredits credits;
    private final TokenQueue tokens;
    private final PoolControl control;
    private final WorkerSet workers;
    private final PoolSignals signals;

    // Tests of the position that a task would get. They are made once, so that an offer allocates nothing.
    private final LongPredicate hasFreeWorker;
    private final LongPredicate fitsWithoutCallbackWorkers;
    private final LongPredicate fitsWithCallbackWorkers;

    /** {@code view} is the public wrapper of {@code queue}. */
    public SluiceQueueAdapter(
            BlockingQueue<Runnable> view,
            BlockingSegmentedQueue<Runnable> queue,
            PoolControl control,
            WorkerSet workers,
            PoolSignals signals,
            Recovery recovery) {
        this.view = view;
        this.queue = queue;
        this.control = control;
        this.workers = workers;
        this.signals = signals;
        credits = queue.credits();
        tokens = new TokenQueue(queue, control, signals, recovery);
        hasFreeWorker = position -> credits.admits(position, -workers.inCallbacks());
        fitsWithoutCallbackWorkers = position -> fits(position, capacity() - workers.inCallbacks());
        fitsWithCallbackWorkers = position -> fits(position, capacity());
    }

    private int capacity() {
        return queue.slots().capacity();
    }

    /** Whether at most {@code waiting} tasks would have no worker. A token that has none either takes no capacity. */
    private boolean fits(long position, int waiting) {
        // The credits are read again even if there is no token now: one may have left since the first read.
        return credits.admits(position, waiting) || credits.admits(position - queue.hiddenWithoutConsumer(), waiting);
    }

    // What the queue asks of the pool.

    @Override
    public long credits() {
        return workers.credits();
    }

    @Override
    public boolean hasSurplusWorkers() {
        PoolConfig config = control.config();
        return config.coreThreadsTimeOut() || control.workers() > config.coreThreads();
    }

    @Override
    public boolean hasRoom() {
        return control.isBelowLimit(control.get());
    }

    @Override
    public void elementTaken() {
        VarHandle.fullFence(); // The taker's credit may be an opaque write, and must come before the signals.
        if (tokens() > 0) {
            signals.startWorkersIfNeeded(); // The taker may have held a token while the last worker retired.
        }
        signals.capacityFreed();
    }

    @Override
    public void onRemovalByUser(Object element) {
        if (element instanceof TaskFuture<?> future) {
            future.watchQueueLimit(null); // No sweep will find it now.
        }
    }

    @Override
    public boolean hides(Object element) {
        return element instanceof WorkSource;
    }

    @Override
    public int hidden() {
        return tokens();
    }

    @Override
    public void onHiddenLost(Object token) {
        tokens.onLost((WorkSource) token);
    }

    // What the pool asks of the queue.

    @Override
    public BlockingQueue<Runnable> asBlockingQueue() {
        return view;
    }

    @Override
    public boolean isEmpty() {
        return queue.isEmpty();
    }

    @Override
    public TokenQueue tokenQueue() {
        return tokens;
    }

    @Override
    public int tokens() {
        return tokens.count();
    }

    @Override
    public void setTiming(boolean on) {
        tokens.setTiming(on);
    }

    @Override
    public long oldestEnqueueTime() {
        return queue.cursor().nextEnqueueTime();
    }

    @Override
    public void resize(int capacity) {
        queue.slots().resize(capacity);
    }

    @Override
    public boolean offer(Runnable task, boolean canGrow) {
        // The queue may be full only because its workers are still waking up, or are between two tasks.
        return queue.offerWithinCapacity(task)
                || (!isSurelyFull()
                        && queue.offer(task, canGrow ? fitsWithoutCallbackWorkers : fitsWithCallbackWorkers));
    }

    /** This only reads, so the submitters of an overloaded pool do not contend. */
    private boolean isSurelyFull() {
        int tokensBefore = tokens(); // A token that the backlog counts may leave before the second read.
        return credits.minBacklog() - Math.max(tokensBefore, tokens()) >= capacity();
    }

    @Override
    public boolean offerWithoutWaking(Runnable task) {
        return queue.offerWithoutWaking(task);
    }

    @Override
    public boolean offerToFreeWorker(Runnable task) {
        return queue.offer(task, hasFreeWorker);
    }

    @Override
    public boolean mayBeOverbooked() {
        return workers.inCallbacks() > 0;
    }

    @Override
    public <R> @Nullable R awaitRoom(Runnable task, long nanos, Supplier<@Nullable R> admit, Supplier<R> recheck)
            throws InterruptedException {
        return queue.notFull().await(admit, nanos);
    }

    @Override
    public void signalRoom() {
        queue.notFull().signal();
    }

    @Override
    public void wakeSubmitters() {
        queue.notFull().signalAll();
    }

    @Override
    public @Nullable Runnable poll(WorkerState worker) {
        WorkSource overdue = tokens.takeAheadOfQueue();
        return overdue != null ? overdue : queue.pollWithCredit(worker.enqueueTime());
    }

    @Override
    public @Nullable Runnable await(WorkerState worker, long nanos) {
        try {
            Runnable task = queue.notEmpty().await(() -> pollUnlessChanged(worker), nanos);
            return task == CONTROL_CHANGED ? null : task;
        } catch (InterruptedException e) {
            return null; // The worker reads the pool's state next, which says whether the interrupt meant anything.
        }
    }

    private @Nullable Runnable pollUnlessChanged(WorkerState worker) {
        if (!worker.controlChanged()) {
            return poll(worker);
        }
        // Most changes are only that another worker has come or gone, which is no reason to leave a task waiting.
        Runnable task = worker.mayTakeTask() ? poll(worker) : null;
        return task == null ? CONTROL_CHANGED : task;
    }

    @Override
    public void onWorkerIdle() {
        signalRoom(); // Its counters hold its credit already, and that is room for one task.
    }

    @Override
    public void onWorkerLeaving() {
        queue.revokeCredit();
    }

    @Override
    public void onWorkerStaying() {
        credits.add();
    }

    @Override
    public void wakeWorkers() {
        queue.notEmpty().signalAll();
    }

    @Override
    public long backlog() {
        return credits.minBacklog() + workers.inCallbacks();
    }

    @Override
    public boolean isOverCapacity() {
        // The first test is the cheap one: it reads no worker's counters.
        return queue.size() > capacity() && backlog() - queue.hiddenWithoutConsumer() > capacity();
    }

    @Override
    public int handedOff(int size) {
        int capacity = capacity();
        if (size <= capacity || control.isPaused()) {
            return 0;
        }
        long withoutWorker = credits.minBacklog() - queue.hiddenWithoutConsumer();
        return (int) Math.max(0, size - Math.max(capacity, withoutWorker));
    }

    @Override
    public boolean isQuiescent(List<WorkerState> idle) {
        return credits.maxBacklog() + idle.size() <= 0;
    }

    @Override
    public boolean remove(Runnable task) {
        return task instanceof TaskFuture<?> future ? queue.remove(future) : queue.removeSame(task);
    }

    @Override
    public boolean removeIfFirst(Runnable task) {
        return queue.takeIfFirst(task);
    }

    @Override
    public void removeIf(Predicate<Runnable> filter, Consumer<Runnable> removed) {
        for (Cursor<Runnable> cursor = queue.cursor(); cursor.hasNext(); ) {
            Runnable task = cursor.next();
            if (filter.test(task) && queue.removeAt(cursor)) {
                removed.accept(task);
            }
        }
    }

    @Override
    public void removeAll(Consumer<Runnable> removed) {
        for (Runnable task = queue.poll(); task != null; task = queue.poll()) {
            removed.accept(task);
        }
    }

    @Override
    public long purge() {
        return queue.removeIf(QueuedTasks::isCancelled, Long.MAX_VALUE);
    }

    @Override
    public long queuedBehind(IndexedElement future) {
        return queue.slots().offeredAfter(future);
    }
}

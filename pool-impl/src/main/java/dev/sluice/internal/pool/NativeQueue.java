package dev.sluice.internal.pool;

import dev.sluice.internal.queue.Channel;
import dev.sluice.internal.queue.Cursor;
import dev.sluice.internal.queue.Demand;
import dev.sluice.internal.queue.Owner;
import dev.sluice.internal.queue.SlotQueue;
import dev.sluice.internal.queue.Ticket;
import dev.sluice.internal.task.TaskFuture;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A pool on a {@code SluiceQueue}: workers and submitters sleep on its conditions, and its counts are exact. */
final class NativeQueue implements WorkQueue, Owner {

    /** Ends a worker's wait with no task. */
    @SuppressWarnings("UnnecessaryLambda") // It is compared by identity.
    private static final Runnable NEWS = () -> {};

    private final Manager manager;
    private final BlockingQueue<Runnable> face;
    private final Channel<Runnable> channel;
    private final Demand demand;
    private final LongPredicate hasFreeWorker;
    private final LongPredicate fitsBesideFreeWorkers;
    private final LongPredicate fitsBesideFinishedWorkers;

    /** Workers that have finished a task, and so have a turn, but are running its callbacks. */
    private final AtomicInteger detained = new AtomicInteger();

    NativeQueue(Manager manager, BlockingQueue<Runnable> face, Channel<Runnable> channel) {
        this.manager = manager;
        this.face = face;
        this.channel = channel;
        demand = channel.demand();
        hasFreeWorker = position -> demand.admits(position, -detained.get());
        fitsBesideFreeWorkers =
                position -> demand.admits(position, channel.slots().capacity() - detained.get());
        fitsBesideFinishedWorkers =
                position -> demand.admits(position, channel.slots().capacity());
    }

    /** Called once the manager is whole. */
    void attach() {
        channel.serve(this);
    }

    @Override
    public long turns() {
        return manager.crew().roster().turns();
    }

    @Override
    public boolean hasRoom() {
        return Control.workers(manager.control().get()) < manager.config().maxThreads();
    }

    @Override
    public void elementTaken() {
        VarHandle.fullFence(); // The taker's turn may be opaque, and Saturation must not be read before it.
        if (hidden() > 0) {
            manager.crew().hireIfShort(); // The taker may have had a call in hand while the last worker retired.
        }
        manager.queueShrank();
    }

    @Override
    public boolean hides(Object element) {
        return element instanceof Relay;
    }

    @Override
    public int hidden() {
        return manager.layers().callsQueued().get();
    }

    SlotQueue<Runnable> slots() {
        return channel.slots();
    }

    /** Queues a relay's call, which needs no room. */
    void offerCall(Relay call) {
        channel.offer(call, position -> true);
    }

    @Override
    public boolean isEmpty() {
        return channel.isEmpty();
    }

    @Override
    public BlockingQueue<Runnable> asBlockingQueue() {
        return face;
    }

    @Override
    public void setTiming(boolean on) {
        channel.slots().setStamping(on);
    }

    @Override
    public boolean offer(Runnable task, boolean canGrow) {
        // The queue may be full only because workers are still waking up, or are between two tasks.
        return channel.offerWithinCapacity(task)
                || channel.offer(task, canGrow ? fitsBesideFreeWorkers : fitsBesideFinishedWorkers);
    }

    @Override
    public boolean mayBeOverbooked() {
        return detained.get() > 0;
    }

    @Override
    public void addDetained(int delta) {
        detained.addAndGet(delta);
    }

    @Override
    public boolean offerToFreeWorker(Runnable task) {
        return channel.offer(task, hasFreeWorker);
    }

    @Override
    public @Nullable Verdict awaitRoom(Runnable task, long nanos) throws InterruptedException {
        return channel.notFull().await(() -> manager.admission().admit(task).unlessFull(), nanos);
    }

    @Override
    public @Nullable Runnable poll(Worker worker) {
        return channel.pollInTurn(worker.arrival());
    }

    @Override
    public @Nullable Runnable await(Worker worker, long nanos) {
        try {
            Runnable task = channel.notEmpty().await(() -> pollOrNews(worker), nanos);
            return task == NEWS ? null : task;
        } catch (InterruptedException e) {
            return null; // The worker reads the pool's state next, which says whether it was meant.
        }
    }

    private @Nullable Runnable pollOrNews(Worker worker) {
        if (!worker.hasNews()) {
            return poll(worker);
        }
        // Most news is only that another worker came or went, which is no reason to pass a task by.
        Runnable task = worker.mustStandDown() ? null : poll(worker);
        return task == null ? NEWS : task;
    }

    @Override
    public long backlog() {
        return demand.backlogAtLeast() + detained.get();
    }

    @Override
    public boolean overflows() {
        int capacity = channel.slots().capacity();
        return channel.slots().size() > capacity && backlog() > capacity; // The first test visits no worker.
    }

    @Override
    public int handedOver(int size) {
        int capacity = channel.slots().capacity();
        return size <= capacity || manager.pause().isOn()
                ? 0
                : (int) Math.max(0, size - Math.max(capacity, demand.backlogAtLeast()));
    }

    @Override
    public void workerIdles() {
        signalRoom(); // A free worker is room. Its tally holds its turn already.
    }

    @Override
    public void signalRoom() {
        channel.notFull().signal();
    }

    @Override
    public void workerLeaves() {
        channel.giveUpTurn();
    }

    @Override
    public void workerStays() {
        demand.takeTurn();
    }

    @Override
    public boolean isDrained(Roster roster) {
        return demand.backlogAtMost() + roster.size() <= 0;
    }

    @Override
    public void wakeWorkers(Roster roster) {
        channel.notEmpty().signalAll();
    }

    @Override
    public void wakeSubmitters() {
        channel.notFull().signalAll();
    }

    @Override
    public boolean remove(Runnable task) {
        boolean removed = task instanceof TaskFuture<?> future
                ? channel.remove(future)
                : channel.removeIf(queued -> queued == task, 1) > 0;
        if (removed) {
            manager.saturation().roomMade();
        }
        return removed;
    }

    @Override
    public long queuedBehind(Ticket future) {
        return channel.slots().offeredAfter(future);
    }

    @Override
    public boolean staysFull() {
        return demand.backlogAtLeast() >= channel.slots().capacity();
    }

    @Override
    public void removeIf(Predicate<Runnable> filter, Consumer<Runnable> removed) {
        for (Cursor<Runnable> cursor = channel.cursor(); cursor.hasNext(); ) {
            Runnable task = cursor.next();
            if (filter.test(task) && channel.removeAt(cursor)) {
                removed.accept(task);
            }
        }
    }

    @Override
    public long oldestArrival() {
        return channel.cursor().nextArrival();
    }

    @Override
    public long purge() {
        return channel.removeIf(Purges::isCancelled, Long.MAX_VALUE);
    }

    @Override
    public List<Runnable> drain() {
        List<Runnable> tasks = new ArrayList<>();
        for (Runnable task = channel.poll(); task != null; task = channel.poll()) {
            tasks.add(task);
        }
        return tasks;
    }

    @Override
    public void resize(int capacity) {
        channel.slots().resize(capacity);
    }
}

package dev.sluice.internal.pool;

import dev.sluice.internal.queue.Channel;
import dev.sluice.internal.queue.Cursor;
import dev.sluice.internal.queue.Demand;
import dev.sluice.internal.queue.Owner;
import dev.sluice.internal.queue.SlotQueue;
import dev.sluice.internal.queue.Ticket;
import dev.sluice.internal.task.TaskFuture;
import java.lang.invoke.VarHandle;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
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

    /** The relay of the pool's timers, if it has any. Set before any worker starts. */
    private @Nullable Relay timers;

    /** A call that may still be queued, which spares a worker that is hired for one the search. */
    private volatile @Nullable Relay lastCall;

    private volatile boolean ordersTimers;

    NativeQueue(Manager manager, BlockingQueue<Runnable> face, Channel<Runnable> channel) {
        this.manager = manager;
        this.face = face;
        this.channel = channel;
        demand = channel.demand();
        hasFreeWorker = position -> demand.admits(position, -detained.get());
        fitsBesideFreeWorkers = position -> fits(position, detained.get());
        fitsBesideFinishedWorkers = position -> fits(position, 0);
    }

    /** A call takes no capacity, though it does have a claim on a free worker. */
    private boolean fits(long position, int notComing) {
        int waiting = channel.slots().capacity() - notComing;
        return demand.admits(position, waiting)
                || (hidden() > 0 && demand.admits(position - channel.hiddenWithoutConsumer(), waiting));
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
        manager.capacityFreed();
    }

    @Override
    public boolean hides(Object element) {
        return element instanceof Relay;
    }

    @Override
    public int hidden() {
        return manager.layers().callsQueued().get();
    }

    @Override
    public void dropped(Object call) {
        ((Relay) call).lost();
    }

    SlotQueue<Runnable> slots() {
        return channel.slots();
    }

    /** Queues a relay's call, which needs no room. */
    void offerCall(Relay call) {
        long seen = manager.control().get();
        if (Control.workers(seen) < manager.config().maxThreads()) {
            lastCall = call;
        }
        channel.offer(call, position -> true);
        manager.admission().confirmCall(seen);
    }

    void callLeft(Relay call) {
        if (lastCall == call) {
            lastCall = null;
        }
    }

    /** Takes any call out of the queue, for a free worker. Returns null if there is none. */
    @Nullable
    Relay takeAnyCall() {
        Relay last = lastCall;
        if (last != null && takeOutOfTurn(last)) {
            return last;
        }
        for (Cursor<Runnable> cursor = slots().cursor(); hidden() > 0 && cursor.hasNext(); ) {
            if (cursor.next() instanceof Relay call && takeOutOfTurn(call)) {
                return call;
            }
        }
        return null;
    }

    /** The call and the worker's turn both go, as they would in a poll. */
    private boolean takeOutOfTurn(Relay call) {
        boolean taken = channel.remove(call);
        if (taken) {
            channel.giveUpTurn();
            call.jumpedQueue();
        }
        return taken;
    }

    void serveTimers(Relay relay) {
        timers = relay;
    }

    /** From now on each task's time of arrival is noted, so that timers can take their places among the tasks. */
    void orderTimers() {
        if (!ordersTimers) {
            synchronized (this) {
                slots().setStamping(true);
                ordersTimers = true;
            }
        }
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
    public synchronized void setTiming(boolean on) {
        slots().setStamping(on || ordersTimers);
    }

    @Override
    public boolean offer(Runnable task, boolean canGrow) {
        // The queue may be full only because workers are still waking up, or are between two tasks.
        return channel.offerWithinCapacity(task)
                || channel.offer(task, canGrow ? fitsBesideFreeWorkers : fitsBesideFinishedWorkers);
    }

    @Override
    public boolean offerWithoutWaking(Runnable task) {
        return channel.offerWithoutWaking(task);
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
        Relay due = timers;
        return due != null && due.isOverdue() && takeOutOfTurn(due) ? due : channel.pollInTurn(worker.arrival());
    }

    @Override
    public @Nullable Runnable await(Worker worker, long nanos) {
        try {
            Runnable task = channel.notEmpty().await(new Attempt(worker), nanos);
            return task == NEWS ? null : task;
        } catch (InterruptedException e) {
            return null; // The worker reads the pool's state next, which says whether it was meant.
        }
    }

    /** Not a lambda: see {@link Preload}. */
    private final class Attempt implements Supplier<@Nullable Runnable> {
        private final Worker worker;

        Attempt(Worker worker) {
            this.worker = worker;
        }

        @Override
        public @Nullable Runnable get() {
            return pollOrNews(worker);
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
        // The first test visits no worker.
        return channel.size() > capacity && backlog() - channel.hiddenWithoutConsumer() > capacity;
    }

    @Override
    public int handedOver(int size) {
        int capacity = channel.slots().capacity();
        return size <= capacity || manager.pause().isOn()
                ? 0
                : (int) Math.max(
                        0, size - Math.max(capacity, demand.backlogAtLeast() - channel.hiddenWithoutConsumer()));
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
        return task instanceof TaskFuture<?> future ? channel.remove(future) : channel.removeSame(task);
    }

    @Override
    public boolean removeIfFirst(Runnable task) {
        return channel.takeIfFirst(task);
    }

    @Override
    public long queuedBehind(Ticket future) {
        return channel.slots().offeredAfter(future);
    }

    @Override
    public boolean staysFull() {
        return demand.backlogAtLeast() - hidden() >= channel.slots().capacity();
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
    public void drain(Consumer<Runnable> removed) {
        for (Runnable task = channel.poll(); task != null; task = channel.poll()) {
            removed.accept(task);
        }
    }

    @Override
    public void resize(int capacity) {
        channel.slots().resize(capacity);
    }
}

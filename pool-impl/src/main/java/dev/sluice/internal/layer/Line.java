package dev.sluice.internal.layer;

import com.google.common.collect.Streams;
import com.google.common.primitives.Ints;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import dev.sluice.internal.pool.Account;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Relay;
import dev.sluice.internal.pool.Shift;
import dev.sluice.internal.pool.Venue;
import dev.sluice.internal.pool.Verdict;
import dev.sluice.internal.queue.Arrival;
import dev.sluice.internal.queue.Cursor;
import dev.sluice.internal.queue.SlotQueue;
import dev.sluice.internal.queue.Ticket;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.wait.Headroom;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A branch whose tasks go first in, first out: a lane, a level of priority, or the timers that are due. */
public class Line extends Branch implements Venue, Account, Relay.Source {

    final SlotQueue<Runnable> waiting;
    private final Relay relay;

    /** With no {@code shared} relay, it has its own. */
    @SuppressWarnings("this-escape") // The relay calls nothing until a task arrives.
    Line(Manager manager, String name, UnaryOperator<PoolConfig> overlay, @Nullable Relay shared) {
        super(manager, name, overlay);
        waiting = manager.layers().newQueue();
        relay = shared == null ? new Relay(manager, this) : shared;
    }

    public static Line lane(Manager manager, String name, UnaryOperator<PoolConfig> overlay) {
        Line lane = new Line(manager, name, overlay, null);
        lane.open();
        return lane;
    }

    @Override
    long bound() {
        PoolConfig config = config();
        return boundOf(config, config.maxThreads());
    }

    @Override
    final Relay relay() {
        return relay;
    }

    @Override
    public Verdict admitNew(Runnable task) {
        Headroom.check();
        return admit(task);
    }

    @Override
    public Verdict admit(Runnable task) {
        BooleanSupplier takeBack = () -> takeOut(task); // First, since it allocates.
        Room room = reserve();
        if (room == Room.TAKEN) {
            try {
                enqueue(task);
            } catch (Error noMemory) {
                release(1);
                throw noMemory;
            }
            relay.signal();
        }
        return verdict(room, takeBack);
    }

    final void enqueue(Runnable task) {
        waiting.setStamping(desk.listeners().isTiming());
        waiting.offer(task);
    }

    @Override
    public final @Nullable Verdict awaitRoom(Runnable task, long nanos) throws InterruptedException {
        return awaitRoom(this, task, nanos);
    }

    @Override
    public @Nullable Runnable oldest() {
        return waiting.peek();
    }

    @Override
    public final int queued(PoolConfig config, boolean full) {
        return Ints.saturatedCast(Math.max(queued(), full ? config.queueCapacity() : 0));
    }

    /** A lane can be full with none of its tasks running, so this gives the sum that met the bound. */
    @Override
    public String describeLoad(Rejection rejection) {
        PoolConfig limits = rejection.config();
        return rejection.reason() == RejectReason.FULL
                ? "its unfinished tasks have reached " + limits.maxThreads() + " threads + " + limits.queueCapacity()
                        + " queueCapacity"
                : unfinished() + " unfinished";
    }

    @Override
    public final long queuedBehind(Ticket future) {
        return waiting.offeredAfter(future);
    }

    @Override
    public final boolean remove(Runnable task, Ending ending) {
        boolean removed = takeOut(task);
        if (removed) {
            discharge(ending);
        }
        return removed;
    }

    @Override
    public final boolean evict(Runnable oldest) {
        boolean evicted = waiting.pollIfFirst(oldest);
        if (evicted) {
            discharge(Ending.DISCARDED);
            quota.noteReturned();
        }
        return evicted;
    }

    boolean takeOut(Runnable task) {
        return task instanceof TaskFuture<?> future ? waiting.remove(future) : waiting.removeSame(task);
    }

    @Override
    public Stream<Runnable> waitingTasks() {
        return Streams.stream(waiting.cursor());
    }

    @Override
    public final LongStream oldestArrivals() {
        return LongStream.of(waiting.cursor().nextArrival());
    }

    @Override
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        for (Cursor<Runnable> cursor = waiting.cursor(); cursor.hasNext(); ) {
            Runnable task = cursor.next();
            if (filter.test(task) && cursor.tryRemove()) {
                discharge(task, ender);
            }
        }
    }

    @Override
    public void removeAll(Function<Runnable, Ending> ender) {
        for (Runnable task = pollNext(null); task != null; task = pollNext(null)) {
            discharge(task, ender);
        }
    }

    @Override
    public final boolean hasTask() {
        return peekNext() != null && !isStopping();
    }

    @Override
    public final int limit() {
        return config().maxThreads();
    }

    @Override
    public final boolean runNext(Shift shift) {
        Runnable task = state() == PoolState.STOP ? null : pollNext(shift.arrival());
        if (task != null) {
            runTaken(shift, task);
        }
        return task != null;
    }

    @Nullable
    Runnable peekNext() {
        return waiting.peek();
    }

    @Nullable
    Runnable pollNext(@Nullable Arrival arrival) {
        return waiting.poll(arrival);
    }

    void runTaken(Shift shift, Runnable task) {
        run(shift, task, this);
    }

    @Override
    public final void count(Ending ending) {
        giveBack(1);
    }
}

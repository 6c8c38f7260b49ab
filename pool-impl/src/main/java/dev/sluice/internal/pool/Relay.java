package dev.sluice.internal.pool;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.queue.Arrival;
import dev.sluice.internal.queue.SlotQueue;
import dev.sluice.internal.queue.Ticket;
import dev.sluice.internal.wait.PaddedLong;
import org.jspecify.annotations.Nullable;

/**
 * Lends a pool's threads to tasks that wait in a layer. The relay puts itself in the pool's queue, as a <em>call</em>;
 * the worker that takes it works a {@link Shift} on those tasks, until there are none or somebody else is waiting.
 *
 * <p>Invariant: while the source has a task and fewer shifts than its limit are under way, a call is out. Whoever adds
 * a task does so with a volatile write and then reads the state. Whoever answers the call, or ends a shift, changes the
 * state and then looks at the source. So one of the two makes the next call.
 *
 * <p>At most one call is out, and it goes to the back of the queue, so busy layers take turns. Timers instead keep
 * their place in time: each starts after the tasks that arrived before it was due, and ahead of the rest.
 */
public final class Relay extends Ticket implements Runnable {

    /** The tasks to be served. */
    public interface Source {

        boolean hasTask();

        /** The most shifts at once. */
        int limit();

        /** Takes a task and has {@code shift} run it. Returns false if there was none. */
        boolean runNext(Shift shift);
    }

    /** A source whose tasks have times. */
    public interface TimedSource extends Source {
        /** Whether the next task was due before {@code nanoTime}. One with no delay wins a tie only {@code inTurn}. */
        boolean hasTaskDueBy(long nanoTime, boolean inTurn);
    }

    private static final long CALL = 1;
    private static final long SHIFT = 2;

    /** The call bit, and above it the number of shifts. */
    private final PaddedLong state = new PaddedLong();

    private final Manager manager;
    private final NativeQueue poolQueue;
    private final SlotQueue<Runnable> queue;
    private final Source source;
    private final @Nullable TimedSource timed;

    /** The pool's own tasks that the call found ahead of it. Published by the call. */
    private int passedUp;

    /** Used only by the worker that has taken the call. */
    private boolean jumpedQueue;

    public Relay(Manager manager, Source source) {
        this.manager = manager;
        this.source = source;
        poolQueue = manager.layers().poolQueue();
        queue = poolQueue.slots();
        timed = source instanceof TimedSource timers ? timers : null;
        if (timed != null) {
            poolQueue.serveTimers(this);
        }
    }

    /** Called before a task of a {@link TimedSource} is accepted. */
    public void expectTimer() {
        poolQueue.orderTimers();
    }

    /** Says that the source has a task. It never throws. */
    public void signal() {
        for (long seen = state.getVolatile(); needsCall(seen); seen = state.getVolatile()) {
            if (state.compareAndSet(seen, seen | CALL)) {
                manager.layers().callsQueued().incrementAndGet();
                try {
                    passedUp = manager.blockingQueue().size();
                    poolQueue.offerCall(this);
                } catch (Error noMemory) {
                    lost();
                }
                withdrawIfVain(); // The task may have been run already, by a worker that has retired since.

                return;
            }
        }
    }

    /** The call is not in the queue, and could not be put there. */
    void lost() {
        leaveQueue(-CALL);
        manager.recovery().request();
    }

    private void leaveQueue(long change) {
        forgetSlot();
        poolQueue.callLeft(this);
        manager.layers().callsQueued().decrementAndGet();
        state.getAndAdd(change);
    }

    public void signalIfTasks() {
        if (source.hasTask()) {
            signal();
        }
    }

    /** Takes back a call that has no task left and no thread to answer it, which would keep the pool from resting. */
    public void withdrawIfVain() {
        while ((state.getVolatile() & CALL) != 0
                && (Control.workers(manager.control().get()) == 0
                        || manager.pause().isOn())
                && !source.hasTask()
                && queue.remove(this)) {
            leaveQueue(-CALL);
            manager.capacityFreed();
            signalIfTasks(); // That task may be gone again, its taker having found no call to withdraw: hence the loop.
        }
    }

    private boolean needsCall(long seen) {
        return (seen & CALL) == 0 && seen / SHIFT < source.limit();
    }

    /** Whether the call is behind a task that arrived after the next timer was due. */
    boolean isOverdue() {
        if ((state.getVolatile() & CALL) == 0) {
            return false;
        }
        Runnable first = queue.peek();
        return first != null && first != this && precedesQueue(false);
    }

    private boolean precedesQueue(boolean inTurn) {
        long arrival = queue.firstArrival();
        return arrival != Arrival.UNKNOWN && requireNonNull(timed).hasTaskDueBy(arrival, inTurn);
    }

    void jumpedQueue() {
        jumpedQueue = true;
    }

    /** Answers the call, on the worker that took it. If that is a call taker, it was {@code hired}. */
    void serve(Shift shift, boolean hired) {
        int owed = passedUp;
        boolean jumped = jumpedQueue;
        jumpedQueue = false;
        leaveQueue(SHIFT - CALL);
        try {
            if (hired) {
                manager.crew().callTakerDone();
            } else if (jumped) {
                // A submitter may have counted on this worker while the call was being taken out.
                manager.crew().hireIfShort();
            }
            if (timed != null) {
                runWhileDue(shift, hired);
            } else {
                runTurn(shift, hired, owed);
            }
        } finally {
            shift.end();
            state.getAndAdd(-SHIFT);
            signalIfTasks();
        }
    }

    private void runTurn(Shift shift, boolean hired, int owed) {
        Slice slice = othersWait() ? new Slice(manager.platform()) : null;
        for (long ran = 0; runNext(shift, ran); ) {
            // The pool's own tasks cannot be made to take turns, so a shift makes up for those it waited behind.
            if (++ran > owed && (slice == null || slice.isOver()) && mustYield(hired)) {
                return;
            }
        }
    }

    private void runWhileDue(Shift shift, boolean hired) {
        long ran = 0;
        while ((!mustYield(hired) || precedesQueue(true)) && runNext(shift, ran)) {
            ran++;
        }
    }

    private boolean runNext(Shift shift, long ran) {
        return mayStartTask(shift) && (source.runNext(shift) || runAfterLull(shift, ran));
    }

    /** Whether to leave the thread to others. A call taker keeps it while the pool can grow, or another would be hired. */
    private boolean mustYield(boolean hired) {
        return othersWait()
                && !(hired
                        && Control.workers(manager.control().get())
                                < manager.config().maxThreads());
    }

    /** In a stream of tasks, waits a moment for more, which is far cheaper than ending the shift and being called again. */
    private boolean runAfterLull(Shift shift, long ran) {
        return mayLinger() && shift.awaitBatch(ran) && mayStartTask(shift) && source.runNext(shift);
    }

    boolean mayLinger() {
        return manager.spins() && !othersWait();
    }

    private boolean mayStartTask(Shift shift) {
        return shift.mayGoOn() && state.getVolatile() / SHIFT <= source.limit();
    }

    private boolean othersWait() {
        Runnable first = queue.peek();
        return first != null && (first != this || queue.size() > 1);
    }

    @Override
    public void run() {
        throw new IllegalStateException("only a worker answers a call, and getQueue() does not show it");
    }
}

package dev.sluice.internal.pool;

import dev.sluice.internal.queue.SlotQueue;
import dev.sluice.internal.wait.PaddedLong;

/**
 * Lends a pool's threads to tasks that wait in a layer. The relay puts itself in the pool's queue, as a <em>call</em>;
 * the worker that takes it works a {@link Shift} on those tasks, until there are none or somebody else is waiting.
 *
 * <p>Invariant: while the source has a task and fewer shifts than its limit are under way, a call is out. Whoever adds
 * a task does so with a volatile write and then reads the state. Whoever answers the call, or ends a shift, changes the
 * state and then looks at the source. So one of the two makes the next call.
 *
 * <p>At most one call is out, and it goes to the back of the queue, so busy layers take turns.
 */
public final class Relay implements Runnable {

    /** The tasks to be served. */
    public interface Source {

        boolean hasTask();

        /** The most shifts at once. */
        int limit();

        /** Takes a task and has {@code shift} run it. Returns false if there was none. */
        boolean runNext(Shift shift);
    }

    private static final long CALL = 1;
    private static final long SHIFT = 2;

    /** The call bit, and above it the number of shifts. */
    private final PaddedLong state = new PaddedLong();

    private final Manager manager;
    private final SlotQueue<Runnable> queue;
    private final Source source;

    /** The pool's own tasks that the call found ahead of it. Published by the call. */
    private int passedUp;

    public Relay(Manager manager, Source source) {
        this.manager = manager;
        this.source = source;
        queue = manager.layers().poolQueue();
    }

    /** Says that the source has a task. */
    public void signal() {
        for (long seen = state.getVolatile(); needsCall(seen); seen = state.getVolatile()) {
            if (state.compareAndSet(seen, seen | CALL)) {
                passedUp = manager.blockingQueue().size();
                manager.layers().callsQueued().incrementAndGet();
                manager.admission().admitCall(this);
                return;
            }
        }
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
                && queue.removeSame(this)) {
            manager.layers().callsQueued().decrementAndGet();
            state.getAndAdd(-CALL);
            signalIfTasks(); // That task may be gone again, its taker having found no call to withdraw: hence the loop.
        }
    }

    private boolean needsCall(long seen) {
        return (seen & CALL) == 0 && seen / SHIFT < source.limit();
    }

    /** Answers the call, on the worker that took it. */
    void serve(Shift shift) {
        int owed = passedUp;
        manager.layers().callsQueued().decrementAndGet();
        state.getAndAdd(SHIFT - CALL);
        try {
            Slice slice = othersWait() ? new Slice(manager.platform()) : null;
            for (long ran = 0; mayStartTask(shift) && (source.runNext(shift) || runAfterLull(shift, ran)); ) {
                // The pool's own tasks cannot be made to take turns, so a shift makes up for those it waited behind.
                if (++ran > owed && (slice == null || slice.isOver()) && othersWait()) {
                    break;
                }
            }
        } finally {
            shift.end();
            state.getAndAdd(-SHIFT);
            signalIfTasks();
        }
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

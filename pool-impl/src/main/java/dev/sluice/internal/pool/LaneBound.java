package dev.sluice.internal.pool;

import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.util.PaddedLong;

/**
 * Enforces {@code totalLaneCapacity}. A task holds a place from its admission until it starts or leaves unrun. All lanes
 * write this one counter, so a pool has it only if it was built with that setting.
 */
public final class LaneBound {

    private final PaddedLong waiting = new PaddedLong();
    private final ExecutorContext pool;
    private final ChildRegistry children;

    LaneBound(ExecutorContext pool, ChildRegistry children) {
        this.pool = pool;
        this.children = children;
    }

    /** A task that its lane {@code couldStart} at once always gets a place, so a flooded lane shuts out no other. */
    public boolean tryAcquire(boolean couldStart) {
        long seen;
        do {
            seen = waiting.getVolatile();
            if (!couldStart && seen >= capacity()) {
                return false;
            }
        } while (!waiting.compareAndSet(seen, seen + 1));
        return true;
    }

    /** Never throws. */
    public void release() {
        waiting.getAndAdd(-1);
        // Read second. A submitter counts itself as blocked and then tries again, so one of the two sees the other.
        if (pool.counters().blockedSubmitters() > 0 && !isFull()) {
            try {
                children.all().forEach(ChildExecutor::signalRoom);
            } catch (Error noMemory) {
                pool.recovery().request();
            }
        }
    }

    public boolean isFull() {
        return waiting.getVolatile() >= capacity();
    }

    public long freePlaces() {
        return capacity() - waiting.getVolatile();
    }

    public int capacity() {
        return pool.config().totalLaneCapacity();
    }
}

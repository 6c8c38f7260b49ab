package dev.sluice.internal.lane;

import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.pool.LaneBound;
import dev.sluice.internal.wait.Permits;
import org.jspecify.annotations.Nullable;

/**
 * The two bounds that a child executor's task must pass: the child's own permits, and its pool's {@code totalLaneCapacity}, if
 * it has one. This runs no users' code, and so may be called under a lock.
 */
public final class ChildBounds {

    private final ExecutorContext context;
    private final Permits permits;
    private final @Nullable LaneBound laneBound;

    ChildBounds(ExecutorContext context, Permits permits, @Nullable LaneBound laneBound) {
        this.context = context;
        this.permits = permits;
        this.laneBound = laneBound;
    }

    /** Takes a place in both, or in neither. The caller must then check that its executor is still open. */
    public boolean tryAcquire() {
        if (laneBound == null) {
            return permits.tryAcquire();
        }
        // The pool's bound comes first, since giving a permit back could terminate the executor.
        if (!permits.hasRoom() || !laneBound.tryAcquire(permits.held() < context.limit())) {
            return false;
        }
        boolean acquired = permits.tryAcquire();
        if (!acquired) {
            laneBound.release();
        }
        return acquired;
    }

    /** Like {@link #tryAcquire}, but it cannot fail. */
    public void acquireBeyondBounds() {
        permits.acquireBeyondLimit();
        if (laneBound != null) {
            laneBound.tryAcquire(true);
        }
    }

    /** The pool's bound counts only waiting tasks, while a permit is kept until the task ends. */
    void onLeftQueue() {
        if (laneBound != null) {
            laneBound.release();
        }
    }

    /** How many more tasks may wait in the pool's lanes. */
    public long freePlacesInLanes() {
        return laneBound == null ? Integer.MAX_VALUE : laneBound.freePlaces();
    }

    /** For a rejection's message: why there was no room, if the reason was the pool's bound; or else null. */
    public @Nullable String describeLaneBound() {
        return laneBound != null && laneBound.isFull() && permits.hasRoom()
                ? "the tasks that wait in its pool's lanes have reached totalLaneCapacity " + laneBound.capacity()
                : null;
    }
}

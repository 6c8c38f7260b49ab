package dev.sluice.metrics;

import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;

/**
 * A pool's numbers at one time. It copies the sizes out of the {@code PoolConfig}, whose reject handler may refer to
 * the pool and would keep it in memory.
 *
 * @param takenAt the ticker's time, just before the numbers were read
 * @param completed what the JDK's pool calls completed tasks
 */
record PoolSnapshot(
        long takenAt,
        PoolState state,
        PoolStats stats,
        long completed,

        int coreThreads,
        int maxThreads,
        int queueCapacity) {

    /** Never negative, though a queue that was made smaller can hold more than its capacity. */
    int queueRemaining() {
        return Math.max(0, queueCapacity - (stats.queued() - stats.queuedInLanes()));
    }

    PoolSnapshot newerOf(PoolSnapshot other) {
        return other.takenAt - takenAt >= 0 ? other : this;
    }
}

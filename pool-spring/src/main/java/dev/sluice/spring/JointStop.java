package dev.sluice.spring;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import dev.sluice.api.Pool;
import dev.sluice.api.StopReport;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;

/**
 * Stops several pools within one grace period. A task of one pool may submit to another, so all stay open until all are
 * idle. That gets half of the time at most, since some tasks end only once they see a shutdown.
 */
final class JointStop {

    private final List<Pool> pools;
    private final Duration grace;
    private final Stopwatch clock = Stopwatch.createStarted();

    JointStop(List<Pool> pools, Duration grace) {
        this.pools = pools;
        this.grace = grace;
    }

    void run() {
        pools.forEach(Pool::resume);
        try {
            awaitAllIdle(grace.dividedBy(2));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt(); // Which cuts short the waits below.
        }
        pools.forEach(Pool::shutdown);
        pools.forEach(this::stop);
    }

    /** All are idle at once if each was seen idle, and no task arrived meanwhile. */
    private void awaitAllIdle(Duration limit) throws InterruptedException {
        long before;
        do {
            before = submitted();
            for (Pool pool : pools) {
                try {
                    pool.awaitIdle(left(limit));
                } catch (IllegalStateException closedByItsOwnTask) {
                    // It cannot be idle before this returns.
                }
            }
        } while (submitted() != before && !left(limit).isZero());
    }

    private void stop(Pool pool) {
        try {
            StopReport report = pool.stop(left(grace));
            if (report.drained()) {
                PoolLifecycle.log(Level.INFO, pool, "stopped, with every task finished");
            } else {
                PoolLifecycle.log(Level.WARNING, pool, "stopped when the grace period ran out: " + report);
            }
        } catch (IllegalStateException closedByItsOwnTask) {
            PoolLifecycle.log(Level.INFO, pool, "not waited for, since one of its own tasks closes the application");
        }
    }

    private long submitted() {
        return pools.stream().mapToLong(pool -> pool.stats().submitted()).sum();
    }

    private Duration left(Duration limit) {
        return Comparators.max(Duration.ZERO, limit.minus(clock.elapsed()));
    }
}

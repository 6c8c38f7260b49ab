package dev.sluice.metrics;

import com.google.common.base.Ticker;
import dev.sluice.api.Monitored;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Reads a pool without keeping it in memory, and gives the last snapshot once it is gone. Takes no lock. */
final class PoolReader {

    /** {@code stats()} visits every worker. From this size on, the meters of one scrape share a snapshot. */
    static final int MANY_THREADS = 500;

    static final long SNAPSHOT_REUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final WeakReference<Monitored> pool;
    private final Ticker ticker;
    private final AtomicLong maxCompleted = new AtomicLong();

    private final AtomicReference<PoolSnapshot> last;

    /** Listeners get TERMINATED while the last thread is still exiting, which is before {@code stats()} reports it. */
    private volatile boolean terminated;

    PoolReader(Monitored pool, Ticker ticker) {
        this.pool = new WeakReference<>(pool);
        this.ticker = ticker;
        last = new AtomicReference<>(snapshotOf(pool));
    }

    @Nullable
    Monitored pool() {
        return pool.get();
    }

    PoolSnapshot read() {
        PoolSnapshot previous = last.get();
        boolean reuse =
                previous.stats().threads() >= MANY_THREADS && ticker.read() - previous.takenAt() < SNAPSHOT_REUSE_NANOS;
        return reuse ? previous : refresh();
    }

    /** Takes the final counts, before the pool can be collected. */
    void poolTerminated() {
        terminated = true;
        refresh();
    }

    private PoolSnapshot refresh() {
        Monitored live = pool.get();
        return live == null ? last.get() : last.accumulateAndGet(snapshotOf(live), PoolSnapshot::newerOf);
    }

    private PoolSnapshot snapshotOf(Monitored live) {
        long now = ticker.read();
        PoolStats stats = live.stats();
        PoolConfig config = live.config();
        // The JDK's completed count includes cancelled tasks, but not tasks that ran on their submitter.
        // ranInCaller rises when such a task starts, so the difference dips until it ends. Keep the maximum, since a
        // monitoring system takes a counter that falls for a restart.
        long completed = maxCompleted.accumulateAndGet(
                stats.completed() + stats.failed() + stats.cancelled() - stats.ranInCaller(), Math::max);
        return new PoolSnapshot(
                now,
                terminated ? PoolState.TERMINATED : stats.state(),
                stats,
                completed,
                config.coreThreads(),
                config.maxThreads(),
                config.queueCapacity());
    }
}

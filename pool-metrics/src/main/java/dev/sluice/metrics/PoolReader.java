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

/** Reads a pool without keeping it in memory, and gives the last reading once it is gone. Takes no lock. */
final class PoolReader {

    /** {@code stats()} visits every worker. From this size on, the meters of one scrape share a reading. */
    static final int MANY_THREADS = 500;

    static final long SHARED_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final WeakReference<Monitored> pool;
    private final Ticker ticker;
    private final AtomicLong mostCompleted = new AtomicLong();

    private final AtomicReference<Reading> last;

    /** Listeners hear of the end while the last thread is still exiting, which is before {@code stats()} says so. */
    private volatile boolean ended;

    PoolReader(Monitored pool, Ticker ticker) {
        this.pool = new WeakReference<>(pool);
        this.ticker = ticker;
        last = new AtomicReference<>(take(pool));
    }

    @Nullable
    Monitored pool() {
        return pool.get();
    }

    Reading read() {
        Reading known = last.get();
        boolean shared = known.stats().threads() >= MANY_THREADS && ticker.read() - known.takenAt() < SHARED_NANOS;
        return shared ? known : refresh();
    }

    /** Takes the final counts, before the pool can be collected. */
    void poolEnded() {
        ended = true;
        refresh();
    }

    private Reading refresh() {
        Monitored live = pool.get();
        return live == null ? last.get() : last.accumulateAndGet(take(live), Reading::orLater);
    }

    private Reading take(Monitored live) {
        long now = ticker.read();
        PoolStats stats = live.stats();
        PoolConfig config = live.config();
        // The JDK counts every task that leaves its queue for a worker, a cancelled one too, but no caller's run.
        // A caller's run is subtracted before it has ended, and a counter that dips reads as a restart.
        long completed = mostCompleted.accumulateAndGet(
                stats.completed() + stats.failed() + stats.cancelled() - stats.ranInCaller(), Math::max);
        return new Reading(
                now,
                ended ? PoolState.TERMINATED : stats.state(),
                stats,
                completed,
                config.coreThreads(),
                config.maxThreads(),
                config.queueCapacity());
    }
}

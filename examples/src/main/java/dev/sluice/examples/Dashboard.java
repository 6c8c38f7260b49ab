package dev.sluice.examples;

import dev.sluice.api.Pool;
import dev.sluice.api.PoolStats;
import io.micrometer.core.instrument.Timer;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Rows that show the pool now, and what it has done since the row before. */
final class Dashboard {

    static final String HEADING =
            String.format("%n time  phase     threads  active  queued    mean wait  completed  rejected");

    private final Pool pool;
    private final Timer waits;
    private final long start = System.nanoTime();
    private PoolStats earlier;
    private long earlierWaits;
    private double earlierMillis;

    Dashboard(Pool pool, Timer waits) {
        this.pool = pool;
        this.waits = waits;
        earlier = pool.stats();
    }

    String row(String phase) {
        PoolStats now = pool.stats();
        PoolStats change = now.minus(earlier);
        long count = waits.count();
        double millis = waits.totalTime(TimeUnit.MILLISECONDS);
        double meanWait = (millis - earlierMillis) / Math.max(1, count - earlierWaits);
        earlier = now;
        earlierWaits = count;
        earlierMillis = millis;
        return String.format(
                Locale.ROOT,
                "%4.1fs  %-8s %8d %7d %7d %9.2f ms %,10d %,9d",
                (System.nanoTime() - start) / 1e9,
                phase,
                now.threads(),
                now.active(),
                now.queued(),
                meanWait,
                change.completed(),
                change.rejected());
    }
}

package dev.sluice.benchmarks.adaptive;

import static dev.sluice.benchmarks.adaptive.Text.format;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.api.Pool;
import dev.sluice.api.PoolStats;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** Prints an adaptive pool's limit, its throughput and the reason for the limit, ten times a second. */
final class Trace implements AutoCloseable {

    private static final int PERIOD_MILLIS = 100;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Pool pool;
    private final Load load;
    private final long start = System.nanoTime();
    private long lastTime = start;
    private long lastSucceeded;

    private Trace(Pool pool, Load load) {
        this.pool = pool;
        this.load = load;
    }

    static Trace start(Pool pool, Load load) {
        Trace trace = new Trace(pool, load);
        var unused = trace.timer.scheduleWithFixedDelay(trace::print, PERIOD_MILLIS, PERIOD_MILLIS, MILLISECONDS);
        return trace;
    }

    @Override
    public void close() {
        timer.shutdown();
    }

    private void print() {
        PoolStats stats = pool.stats();
        long now = System.nanoTime();
        long succeeded = load.succeeded();
        System.out.println(format(
                "%5.1f s  %-11s limit %4d  running %4d  %,7.0f/s  %s",
                (now - start) / 1e9,
                load.phase().kind().id(),
                stats.limit(),
                load.running(),
                (succeeded - lastSucceeded) * 1e9 / (now - lastTime),
                stats.limitReason()));
        lastTime = now;
        lastSucceeded = succeeded;
    }
}

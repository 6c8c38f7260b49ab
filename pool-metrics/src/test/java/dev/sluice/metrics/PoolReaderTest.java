package dev.sluice.metrics;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.testing.FakeTicker;
import dev.sluice.api.Pool;
import org.junit.jupiter.api.Test;

class PoolReaderTest extends MetricsFixture {

    private final FakeTicker ticker = new FakeTicker();

    @Test
    void aPoolOfOrdinarySizeIsReadAfreshEachTime() throws Exception {
        Pool pool = pool("x", 2, 10);
        PoolReader reader = new PoolReader(pool, ticker);
        for (int done = 1; done <= 3; done++) {
            runTasks(pool, 1);
            assertEquals(done, reader.read().completed());
        }
    }

    @Test
    void oneScrapeOfAHugePoolSharesASnapshotAndTheEndIsNeverStale() throws Exception {
        SpiedPool spy = new SpiedPool(pool("x", PoolReader.MANY_THREADS, 10));
        PoolReader reader = new PoolReader(spy.pool, ticker);
        spy.pool.prestartAllCoreThreads();
        spy.statsCalls.set(0);

        MeterSpec.ALL.forEach(spec -> reader.read());
        assertEquals(1, spy.statsCalls.get());

        runTasks(spy.pool, 1);
        ticker.advance(PoolReader.SNAPSHOT_REUSE_NANOS);
        assertEquals(1, reader.read().completed());

        runTasks(spy.pool, 1);
        spy.pool.close();
        reader.poolTerminated();
        assertEquals(2, reader.read().completed());
    }
}

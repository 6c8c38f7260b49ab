package dev.sluice.sizing;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Growth;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolStats;
import dev.sluice.support.CapturedLog;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Past 256 threads, workers share their counts. Those must stay exact. */
class ManyWorkersTest {

    private static final int THREADS = 300;

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private static Sluice.Builder noQueue() {
        return Sluice.builder("p")
                .coreThreads(0)
                .maxThreads(THREADS)
                .queueCapacity(0)
                .growth(Growth.THREADS_FIRST);
    }

    /** Gives every thread a task, and checks that there was room for exactly that many. */
    private Gate fill(Pool pool) throws InterruptedException {
        Gate gate = fixture.gate();
        for (int i = 0; i < THREADS; i++) {
            pool.execute(gate);
        }
        gate.awaitArrivals(THREADS);
        assertFalse(pool.tryExecute(NOTHING));
        assertEquals(THREADS, pool.stats().active());
        return gate;
    }

    @Test
    void countsAndRoomStayExactAsWorkersStartAreReusedAndRetire() throws Exception {
        Pool pool = fixture.build(noQueue());
        int rounds = 0;
        for (int growths = 1; growths <= 2; growths++) {
            pool.reconfigure(settings -> settings.keepAlive(Duration.ofHours(1)));
            for (int uses = 0; uses < 2; uses++) {
                fill(pool).open();
                awaitIdle(pool);
                assertEquals((long) ++rounds * THREADS, pool.stats().completed());
            }
            pool.reconfigure(settings -> settings.keepAlive(Duration.ZERO));
            eventually().until(() -> pool.stats().threads() == 0);

            PoolStats stats = pool.stats();
            assertEquals((long) rounds * (THREADS + 1), stats.submitted());
            assertEquals((long) growths * THREADS, stats.threadsStarted());
            assertEquals((long) growths * THREADS, stats.threadsRetired());
            assertEquals(THREADS, stats.largestThreads());
        }
    }

    @Test
    void aThreadThatFailsToStartLeavesNoTrace() throws Exception {
        AtomicInteger made = new AtomicInteger();
        Pool pool = fixture.build(noQueue()
                .threadFactory(worker -> made.incrementAndGet() != 257
                        ? new Thread(worker)
                        : new Thread(worker) {
                            @Override
                            public synchronized void start() {
                                throw new OutOfMemoryError("unable to create native thread");
                            }
                        }));
        Gate first = fixture.occupy(pool, 256);
        CapturedLog log = fixture.captureLog();
        assertFalse(pool.tryExecute(NOTHING));
        assertFalse(log.messages().isEmpty());
        assertEquals(256, pool.stats().threads());
        first.open();
        awaitIdle(pool);

        Gate second = fill(pool);
        pool.shutdownNow();
        assertTrue(pool.awaitTermination(PATIENCE));
        assertEquals(THREADS, second.interrupts());
        assertEquals(256 + THREADS, pool.stats().completed());
    }

    @Test
    void aLaneCanUseAndStopWorkersThatShareCounters() throws Exception {
        Pool pool = fixture.build(noQueue());
        Lane lane = pool.lane("l", settings -> {});
        Gate gate = fixture.occupy(lane, THREADS);

        lane.shutdownNow();
        awaitIdle(pool);

        assertEquals(THREADS, gate.interrupts());
        assertEquals(THREADS, pool.stats().submitted());
        fill(pool);
    }
}

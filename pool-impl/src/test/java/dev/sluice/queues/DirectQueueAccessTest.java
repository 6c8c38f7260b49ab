package dev.sluice.queues;

import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Ordering;
import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Users who pause a pool, or reach into its queue, while lanes and futures depend on it. */
class DirectQueueAccessTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private static BlockingQueue<Runnable> queueOf(Pool pool) {
        return ((ThreadPoolExecutor) pool).getQueue();
    }

    @Test
    void aPausedPoolDoesNotGrowForItsBacklog() {
        Pool pool = fixture.build(Sluice.builder("p").coreThreads(1).maxThreads(64));
        pool.pause();
        for (int i = 0; i < 100; i++) {
            pool.execute(Fixture.NOTHING);
        }

        pool.lane("l", lane -> {}).execute(Fixture.NOTHING);

        assertEquals(1, pool.stats().threads());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFutureClearedFromAPausedPoolsPriorityQueueEnds(boolean shutDown) {
        Pool pool = fixture.build(
                Sluice.builder("p").threads(1).queue(new PriorityBlockingQueue<>(1, Ordering.allEqual())));
        pool.pause();
        Future<?> cleared = pool.submit(Fixture.NOTHING);
        queueOf(pool).clear();

        if (shutDown) {
            pool.shutdown();
        } else {
            pool.resume();
        }

        eventually().until(cleared::isCancelled);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 10})
    void aThreadThatWaitsOnTheQueueNeitherTakesNorHoldsUpALanesTask(int capacity) throws Exception {
        ClockProbe clock = fixture.clock();
        Pool pool = fixture.build(Internals.builder("p", clock, 32).threads(1).queueCapacity(capacity));
        pool.prestartAllCoreThreads();
        clock.awaitParked(1);
        FutureTask<Runnable> outsider = inBackground(queueOf(pool)::take);
        clock.awaitParked(2);

        Future<Integer> answer = pool.lane("l", lane -> {}).submit(() -> 42);

        assertEquals(42, answer.get(Fixture.PATIENCE.toSeconds(), SECONDS));
        assertTrue(outsider.cancel(true));
    }
}

package dev.sluice.metrics;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Deadlines;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.ScheduledPool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** The meters that say how loaded a pool, or a lane of one, is. */
class LoadMetersTest extends MetricsFixture {

    private static double secondsSince(long start) {
        return (System.nanoTime() - start) / 1e9;
    }

    @Test
    void aTaskThatIsStillRunningCountsAsBusyTime() throws Exception {
        Pool pool = pool("p", 4, 10);
        new PoolMetrics(pool).bindTo(registry);
        long beforeStart = System.nanoTime();
        occupy(pool);
        long afterStart = System.nanoTime();

        double atLeast = secondsSince(afterStart);
        double busy = value("executor.busy");
        assertTrue(busy >= atLeast && busy <= secondsSince(beforeStart), () -> "busy for " + busy);
        assertEquals(0, value("executor"));
        assertEquals(0.25, value("executor.utilization"));

        release.countDown();
        assertTrue(pool.awaitIdle(60, SECONDS));
        assertEquals(registry.get("executor").timer().totalTime(SECONDS), value("executor.busy"), 1e-6);
        assertEquals(0, value("executor.utilization"));
    }

    @Test
    void theAgeOfTheQueueIsThatOfItsOldestTask() throws Exception {
        Pool pool = pool("p", 1, 10);
        new PoolMetrics(pool).bindTo(registry);
        occupy(pool);
        assertEquals(0, value("executor.queue.age"));

        long before = System.nanoTime();
        pool.execute(NOTHING);
        long after = System.nanoTime();
        pool.execute(NOTHING);

        double atLeast = secondsSince(after);
        double age = value("executor.queue.age");
        assertTrue(age >= atLeast && age <= secondsSince(before), () -> "aged " + age);

        release.countDown();
        assertTrue(pool.awaitIdle(60, SECONDS));
        assertEquals(0, value("executor.queue.age"));
    }

    @Test
    void withoutTimersTheMetersThatNeedTheClockAreLeftOut() {
        new PoolMetrics(pool("p", 1, 10)).withoutTimers().bindTo(registry);

        assertNull(registry.find("executor.busy").meter());
        assertNull(registry.find("executor.queue.age").meter());
        assertEquals(0, value("executor.utilization"));
    }

    @Test
    void aLaneHasMetersOfItsOwnAndItsPoolCountsItsTasksToo() throws Exception {
        Pool pool = pool("p", 4, 10);
        Lane lane = pool.lane("reports", settings -> settings.threads(1).queueCapacity(2));
        new PoolMetrics(pool).bindTo(registry);
        new PoolMetrics(lane).bindTo(registry);
        occupy(lane);
        lane.execute(NOTHING);
        lane.execute(NOTHING);
        assertFalse(lane.tryExecute(NOTHING));

        for (String name : List.of("p", "p/reports")) {
            assertEquals(2, value("executor.queued", "name", name));
            assertEquals(1, value("executor.rejections", "name", name, "reason", "full"));
            assertTrue(value("executor.queue.age", "name", name) > 0);
        }
        assertEquals(0, value("executor.queue.remaining", "name", "p/reports"));
        assertEquals(10, value("executor.queue.remaining", "name", "p"));
        assertEquals(1, value("executor.utilization", "name", "p/reports"));

        release.countDown();
        lane.close();
        for (String name : List.of("p", "p/reports")) {
            assertEquals(3, value("executor", "name", name));
            assertEquals(3, value("executor.idle", "name", name));
            assertEquals(3, value("executor.completed", "name", name));
        }
        assertEquals(1, value("executor.state", "name", "p/reports", "state", "terminated"));
    }

    @Test
    void keysTimersAndDeadlinesShowInTheMeters() throws Exception {
        ScheduledPool pool = ending(Sluice.builder("p").threads(1).buildScheduled());
        KeyedExecutor<String> keys = pool.keyed("k", settings -> {});
        new PoolMetrics(pool).bindTo(registry);
        new PoolMetrics(keys).bindTo(registry);

        keys.submit("a", () -> 1).get();
        pool.schedule(NOTHING, Duration.ofHours(1));
        occupy(pool);
        Future<?> stale = pool.submitWithin(Deadlines.inQueue(Duration.ofMillis(1)), () -> 1);
        assertThrows(ExecutionException.class, stale::get);

        assertEquals(1, value("executor.idle", "name", "p/k"));
        assertEquals(1, value("executor.scheduled", "name", "p"));
        Awaitility.await().until(() -> value("executor.ended", "name", "p", "ending", "expired") == 1);
    }
}

package dev.sluice.metrics;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import dev.sluice.api.RejectHandler;
import io.micrometer.core.instrument.Gauge;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MeterValuesTest extends MetricsFixture {

    @Test
    void countsEachEndingAndEachReason() throws Exception {
        Pool pool = pool("x", 1, 2);
        new PoolMetrics(pool).bindTo(registry);
        runTasks(pool, 6);
        for (int i = 0; i < 3; i++) {
            var unused = pool.submit(() -> Integer.parseInt("not a number"));
            assertTrue(pool.awaitIdle(60, SECONDS));
        }
        occupy(pool);
        for (int i = 0; i < 4; i++) {
            pool.submit(NOTHING).cancel(false);
        }
        pool.execute(NOTHING);
        pool.execute(NOTHING);
        overflow(pool, RejectHandler.discard(), 5);
        overflow(pool, rejection -> rejection.forwardTo(Runnable::run), 6);
        overflow(pool, RejectHandler.callerRuns(), 2);
        pool.shutdownNow();
        assertThrows(RejectedExecutionException.class, () -> pool.execute(NOTHING));

        assertEquals(8, value("executor.ended", "ending", "completed"));
        assertEquals(3, value("executor.ended", "ending", "failed"));
        assertEquals(4, value("executor.ended", "ending", "cancelled"));
        assertEquals(5, value("executor.ended", "ending", "discarded"));
        assertEquals(6, value("executor.ended", "ending", "forwarded"));
        assertEquals(2, value("executor.ended", "ending", "handed_back"));
        assertEquals(1, value("executor.ended", "ending", "rejected"));
        assertEquals(3, value("executor.failed"));
        assertEquals(2, value("executor.caller.runs"));
        assertEquals(13, value("executor.rejections", "reason", "full"));
        assertEquals(1, value("executor.rejections", "reason", "shutdown"));
        assertEquals(0, value("executor.rejections", "reason", "no_thread"));
    }

    @Test
    void followsThreadsAndSettingsAsTheyChange() {
        Pool pool = pool("x", 3, 10);
        new PoolMetrics(pool).bindTo(registry);
        pool.prestartAllCoreThreads();
        pool.reconfigure(settings -> settings.threads(1).queueCapacity(7));

        await().until(() -> value("executor.pool.size") == 1);
        assertEquals(3, value("executor.pool.started"));
        assertEquals(2, value("executor.pool.retired"));
        assertEquals(3, value("executor.pool.largest"));
        assertEquals(1, value("executor.pool.core"));
        assertEquals(1, value("executor.pool.max"));
        assertEquals(7, value("executor.queue.remaining"));
    }

    @Test
    void remainingRoomIsNeverNegative() {
        Pool pool = pool("x", 1, 2);
        new PoolMetrics(pool).bindTo(registry);
        occupy(pool);
        pool.execute(NOTHING);
        pool.execute(NOTHING);
        pool.reconfigure(settings -> settings.queueCapacity(1));

        assertEquals(2, value("executor.queued"));
        assertEquals(0, value("executor.queue.remaining"));
    }

    @Test
    void showsBlockedSubmitters() throws Exception {
        Pool pool = pool("x", 1, 0);
        new PoolMetrics(pool).bindTo(registry);
        occupy(pool);
        var submitter = pool("submitter", 1, 0).submit(() -> overflow(pool, RejectHandler.block(), 1));

        await().until(() -> value("executor.blocked") == 1);
        release.countDown();
        submitter.get();
        assertEquals(0, value("executor.blocked"));
    }

    @Test
    void exactlyOneStateIsOn() {
        Pool pool = pool("x", 1, 0);
        new PoolMetrics(pool).bindTo(registry);
        occupy(pool);
        assertEquals(List.of("running"), statesThatAreOn());
        pool.shutdown();
        assertEquals(List.of("shutdown"), statesThatAreOn());
        pool.shutdownNow();
        assertEquals(List.of("stop"), statesThatAreOn());
        release.countDown();
        pool.close();
        assertEquals(List.of("terminated"), statesThatAreOn());
    }

    @Test
    void completedDoesNotDipWhileACallerRunsATask() throws Exception {
        Pool pool = pool("x", 1, 0);
        new PoolMetrics(pool).bindTo(registry);
        runTasks(pool, 3);
        occupy(pool);
        pool.reconfigure(settings -> settings.onReject(RejectHandler.callerRuns()));

        assertEquals(3, value("executor.completed"));
        assertEquals(3, pool.submit(() -> value("executor.completed")).get());
        assertEquals(3, value("executor.completed"));
    }

    @Test
    void timersHoldTheWaitsAndRunTimesThatThePoolMeasured() throws Exception {
        Pool pool = pool("x", 2, 10);
        AtomicLong waited = new AtomicLong();
        AtomicLong ran = new AtomicLong();
        pool.addListener(new PoolListener() {
            @Override
            public boolean timesTasks() {
                return true;
            }

            @Override
            public void taskStarted(Object task, long waitedNanos) {
                waited.addAndGet(waitedNanos);
            }

            @Override
            public void taskFinished(Object task, long ranNanos) {
                ran.addAndGet(ranNanos);
            }
        });
        new PoolMetrics(pool).bindTo(registry);
        runTasks(pool, 100);

        assertEquals(100, value("executor.idle"));
        assertEquals(
                (double) waited.get(), registry.get("executor.idle").timer().totalTime(NANOSECONDS));
        assertEquals((double) ran.get(), registry.get("executor").timer().totalTime(NANOSECONDS));
    }

    @Test
    void aTaskQueuedBeforeBindingHasARunTimeAndNoWait() throws Exception {
        Pool pool = pool("x", 1, 10);
        occupy(pool);
        pool.execute(NOTHING);
        new PoolMetrics(pool).bindTo(registry);
        release.countDown();
        pool.close();

        assertEquals(2, value("executor.completed"));
        assertEquals(1, value("executor"));
        assertEquals(0, value("executor.idle"));
    }

    @Test
    void onAForeignQueueOnlyAFutureHasAWait() {
        Pool pool = ending(Sluice.builder("x")
                .threads(1)
                .queue(new LinkedBlockingQueue<>())
                .build());
        pool.prestartAllCoreThreads();
        new PoolMetrics(pool).bindTo(registry);
        pool.execute(NOTHING);
        pool.execute(NOTHING);
        var unused = pool.submit(NOTHING);
        pool.close();

        assertEquals(3, value("executor"));
        assertEquals(1, value("executor.idle"));
    }

    @Test
    void withoutTimersThePoolIsNotAskedToTimeTasks() throws Exception {
        SpiedPool spy = new SpiedPool(pool("x", 1, 10));
        new PoolMetrics(spy.pool).withoutTimers().withTag("region", "eu").bindTo(registry);
        runTasks(spy.pool, 2);

        assertFalse(spy.listeners.isEmpty());
        assertFalse(spy.listeners.stream().anyMatch(PoolListener::timesTasks));
        assertNull(registry.find("executor").meter());
        assertNull(registry.find("executor.idle").meter());
        assertEquals(2, value("executor.completed", "region", "eu"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"name", "reason", "ending", "state"})
    void rejectsATagThatWouldBeOverwritten(String key) {
        PoolMetrics metrics = new PoolMetrics(pool("x", 1, 0));

        String message = assertThrows(IllegalArgumentException.class, () -> metrics.withTag(key, "mine"))
                .getMessage();
        assertTrue(message.contains('"' + key + '"') && message.contains("Use another key"), message);
    }

    private static void overflow(Pool pool, RejectHandler handler, int tasks) {
        pool.reconfigure(settings -> settings.onReject(handler));
        for (int i = 0; i < tasks; i++) {
            pool.execute(NOTHING);
        }
    }

    private List<String> statesThatAreOn() {
        return registry.get("executor.state").gauges().stream()
                .filter(gauge -> gauge.value() != 0)
                .map(Gauge::getId)
                .map(id -> id.getTag("state"))
                .toList();
    }
}

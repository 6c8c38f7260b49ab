package dev.sluice.spring;

import static dev.sluice.spring.Apps.resultOf;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import dev.sluice.Sluice;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Pool;
import dev.sluice.api.ScheduledPool;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.support.PeriodicTrigger;

@SuppressWarnings("try")
class ScheduledTest {

    private static final PeriodicTrigger OFTEN = new PeriodicTrigger(Duration.ofMillis(1));

    @EnableScheduling
    static class HangsOnce {
        final CountDownLatch runs = new CountDownLatch(2);

        @Scheduled(fixedRate = 5, scheduler = "timers")
        void job() throws InterruptedException {
            runs.countDown();
            runs.await();
        }
    }

    @EnableScheduling
    static class ThrowsOnce {
        private final AtomicInteger runs = new AtomicInteger();

        @Scheduled(fixedDelay = 5, scheduler = "timers")
        void job() {
            if (runs.getAndIncrement() == 0) {
                throw new IllegalStateException("expected");
            }
        }
    }

    @EnableScheduling
    static class OwnScheduler {
        final CompletableFuture<String> thread = new CompletableFuture<>();

        @Bean
        static ScheduledExecutorService own() {
            return Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "own"));
        }

        @Scheduled(fixedDelay = 3_600_000)
        void job() {
            thread.complete(Apps.threadName());
        }
    }

    @EnableScheduling
    static class FarOff {
        @Bean
        static ScheduledExecutorService own() {
            return Sluice.builder("own").buildScheduled();
        }

        @Scheduled(cron = "0 0 0 29 2 *")
        void leapDay() {}

        @Scheduled(initialDelay = 86_400_000)
        void tomorrow() {}
    }

    @Test
    void aJobGoesOnAfterARunPassesItsDeadline() throws Exception {
        try (var app = start(HangsOnce.class, "sluice.pools.timers.run-deadline=50ms")) {
            assertTrue(app.getBean(HangsOnce.class).runs.await(1, MINUTES));
        }
    }

    @Test
    void aRunThatThrowsCountsAsFailedAndTheJobGoesOn() {
        try (var app = start(ThrowsOnce.class)) {
            Pool pool = app.getBean(Pool.class);
            await().atMost(1, MINUTES).until(() -> pool.stats().completed() > 0);
            assertEquals(1, pool.stats().failed());
        }
    }

    @Test
    void aDecoratorThatThrowsStopsStartUp() {
        var failure = assertThrows(
                RuntimeException.class,
                () -> Apps.small(ThrowsOnce.class, AsyncFailureTest.ThrowingDecorator.class)
                        .properties("sluice.pools.timers.scheduled=true")
                        .run()
                        .close());
        assertEquals("no request", Throwables.getRootCause(failure).getMessage());
    }

    @Test
    void aDeclaredPoolLeavesPlainJobsOnTheApplicationsOwnScheduler() throws Exception {
        try (var app = start(OwnScheduler.class)) {
            assertEquals("own", resultOf(app.getBean(OwnScheduler.class).thread));
        }
    }

    @Test
    void farOffJobsCostNoWaitAndTheLogCountsTheOneThatIsLost() {
        CapturedLog log = new CapturedLog();
        var app = Apps.small(FarOff.class)
                .initializers(log)
                .properties("spring.lifecycle.timeout-per-shutdown-phase=1h")
                .run();
        Pool pool = (Pool) app.getBean("own");
        assertEquals(2, pool.stats().scheduled());
        app.close();
        assertTrue(pool.isTerminated());
        assertTrue(log.has("INFO Pool \"own\": stopped, and cancelled 1 timer that"), log.lines::toString);
    }

    @Test
    void theLogCountsTheTimersThatAShutdownCancels() {
        CapturedLog log = new CapturedLog();
        try (var app = Apps.small().initializers(log).run("--sluice.pools.timers.scheduled=true")) {
            assertFalse(app.getBean(ScheduledPool.class)
                    .schedule(() -> {}, Duration.ofDays(1))
                    .isDone());
        }
        assertTrue(log.has("INFO Pool \"timers\": stopped, and cancelled 1 timer that"), log.lines::toString);
    }

    @Test
    void jobsPauseWithTheirContextAndAnOperatorsPauseOutlastsIt() {
        try (var app = Apps.start("sluice.pools.a.scheduled=true", "sluice.pools.b.scheduled=true")) {
            Pool a = app.getBean("a", Pool.class);
            Pool b = app.getBean("b", Pool.class);
            b.pause();
            app.stop();
            assertTrue(a.isPaused());
            app.start();
            assertFalse(a.isPaused());
            assertTrue(b.isPaused());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"job throws", "wrapper throws", "job hangs"})
    void aTriggeredJobGoesOnAfterAFailureUntilItIsCancelled(String fault) throws Exception {
        AtomicBoolean due = new AtomicBoolean(true);
        CountDownLatch ranWell = new CountDownLatch(1);
        try (ScheduledPool pool = Sluice.builder("cron")
                .deadlines(fault.equals("job hangs") ? Deadlines.running(Duration.ofMillis(50)) : Deadlines.none())
                .decorator(task -> () -> {
                    if (fault.equals("wrapper throws") && due.getAndSet(false)) {
                        throw new IllegalStateException("expected");
                    }
                    task.run();
                })
                .buildScheduled()) {
            Runnable job = () -> {
                if (due.getAndSet(false)) {
                    while (fault.equals("job hangs") && !Thread.currentThread().isInterrupted()) {
                        LockSupport.park();
                    }
                    throw new IllegalStateException("expected");
                }
                ranWell.countDown();
            };
            Future<?> future = new PoolTaskScheduler(pool).schedule(job, OFTEN);
            assertNotNull(future);
            assertTrue(ranWell.await(1, MINUTES));
            future.cancel(false);
            assertTrue(pool.awaitIdle(1, MINUTES));
            assertEquals(0, pool.stats().scheduled());
            assertTrue(pool.stats().failed() > 0);
        }
    }

    @Test
    void aTriggerDecidesEveryRun() throws Exception {
        try (ScheduledPool pool = Sluice.builder("cron").buildScheduled()) {
            PoolTaskScheduler scheduler = new PoolTaskScheduler(pool);
            assertNull(scheduler.schedule(() -> {}, history -> null));
            CountDownLatch askedAgain = new CountDownLatch(1);
            assertNotNull(scheduler.schedule(() -> {}, history -> {
                if (history.lastCompletion() == null) {
                    return Instant.now();
                }
                askedAgain.countDown();
                return null;
            }));
            assertTrue(askedAgain.await(1, MINUTES) && pool.awaitIdle(1, MINUTES));
            assertEquals(1, pool.stats().submitted());
        }
    }

    private static ConfigurableApplicationContext start(Class<?> bean, String... properties) {
        return Apps.small(bean)
                .properties("sluice.pools.timers.scheduled=true")
                .properties(properties)
                .run();
    }
}

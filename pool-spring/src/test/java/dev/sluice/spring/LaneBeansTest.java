package dev.sluice.spring;

import static dev.sluice.spring.Apps.resultOf;
import static dev.sluice.spring.Apps.threadName;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Limiter;
import dev.sluice.api.Pool;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** Lanes, keyed executors and limiters that properties declare. */
@SuppressWarnings("try")
class LaneBeansTest {

    private static final String[] DECLARED = {
        "sluice.pools.app.threads=3",
        "sluice.pools.app.lanes.reports.threads=1",
        "sluice.pools.app.keyed.accounts.capacity-per-key=5",
        "sluice.limiters.partner.threads=2",
        "sluice.limiters.partner.jmx=true"
    };

    @EnableAsync
    static class Reports {
        @Async("reports")
        public CompletableFuture<String> build(Runnable work) {
            work.run();
            return CompletableFuture.completedFuture(threadName());
        }
    }

    record LastWords(@Qualifier("reports") Lane reports, KeyedExecutor<String> accounts, Limiter partner)
            implements DisposableBean {
        static volatile String said = "";

        @Override
        public void destroy() throws Exception {
            said = resultOf(reports.submit(() -> "goodbye"));
        }
    }

    @Test
    void asyncCallsRunOnALaneThatHasMetersAndShowsThemInADump() throws Exception {
        try (var app = Apps.small(Reports.class, SimpleMeterRegistry.class)
                        .properties(DECLARED)
                        .run();
                BlockingTask blocker = new BlockingTask()) {
            Reports reports = app.getBean(Reports.class);
            Future<String> first = reports.build(blocker);
            blocker.awaitStart();
            Future<String> second = reports.build(() -> {});
            String dump = app.getBean("app", Pool.class).dump().toString();
            assertTrue(dump.lines().anyMatch(line -> line.contains("Reports.build") && !line.contains("(")), dump);
            assertFalse(second.isDone());

            app.getBean("reports", Lane.class).reconfigure(Map.of("threads", 2));
            assertTrue(resultOf(second).startsWith("app-"));
            blocker.release();
            resultOf(first);

            MeterRegistry meters = app.getBean(MeterRegistry.class);
            assertEquals(
                    2,
                    meters.get("executor.completed")
                            .tag("name", "app/reports")
                            .functionCounter()
                            .count());
            assertEquals(
                    2,
                    meters.get("executor.pool.max")
                            .tag("name", "app/reports")
                            .gauge()
                            .value());
            assertEquals(
                    3,
                    meters.get("executor.pool.max")
                            .tag("name", "app/accounts")
                            .gauge()
                            .value());
            assertEquals(
                    2,
                    meters.get("executor.pool.max")
                            .tag("name", "partner")
                            .gauge()
                            .value());
        }
    }

    @Test
    void closingFinishesTheirTasksAndLetsADestroyMethodUseALane() throws Exception {
        ObjectName limiter = new ObjectName("dev.sluice:type=Limiter,name=\"partner\"");
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        LastWords user;
        Future<String> queued;
        try (var app = Apps.small(LastWords.class).properties(DECLARED).run()) {
            user = app.getBean(LastWords.class);
            assertTrue(server.isRegistered(limiter));
            app.getBean("app", Pool.class).pause();
            queued = user.accounts.submit("key", () -> "ran");
        }

        assertEquals("ran", resultOf(queued));
        assertEquals("goodbye", LastWords.said);
        assertTrue(user.reports.isTerminated() && user.accounts.isTerminated());
        assertFalse(server.isRegistered(limiter));
    }

    @Test
    void variableOverridesALaneHoweverItsNameIsSpelt() {
        var builder = SettingsTest.withVariables(Map.of("SLUICE_POOLS_MYAPP_LANES_SLOWREPORTS_QUEUE_CAPACITY", "7"));
        try (var app = builder.properties(
                        "sluice.pools.my-app.lanes.slow-reports.queue-capacity=1", "sluice.pools.my-app.keyed=")
                .run()) {
            Lane lane = app.getBean("slow-reports", Lane.class);

            assertEquals(List.of(lane), app.getBean("my-app", Pool.class).lanes());
            assertEquals(7, lane.config().queueCapacity());
        }
    }
}

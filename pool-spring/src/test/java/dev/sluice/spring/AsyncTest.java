package dev.sluice.spring;

import static dev.sluice.spring.Apps.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.Pool;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

@SuppressWarnings("try")
class AsyncTest {

    @EnableAsync
    static class Enabled {}

    static class Service {
        @Async("orders")
        CompletableFuture<String> named() {
            return completedFuture(Apps.threadName());
        }

        @Async("${chosen:orders}")
        Future<String> namedByPlaceholder() {
            return completedFuture(Apps.threadName());
        }

        @Async("orders")
        void tell(CompletableFuture<String> thread) {
            thread.complete(Apps.threadName());
        }

        @Async("orders")
        CompletableFuture<String> fail(Exception failure) throws Exception {
            throw failure;
        }

        @Async
        CompletableFuture<String> plain() {
            return completedFuture(Apps.threadName());
        }
    }

    static class OwnExecutor {
        @Bean
        Executor own() {
            return new SyncTaskExecutor();
        }
    }

    static class OwnApplicationExecutor {
        @Bean
        Executor applicationTaskExecutor() {
            return new SyncTaskExecutor();
        }
    }

    static class Decorators {
        final List<String> entered = new CopyOnWriteArrayList<>();

        @Bean
        @Order(2)
        TaskDecorator second() {
            return recording("second");
        }

        @Bean
        @Order(1)
        TaskDecorator first() {
            return recording("first");
        }

        private TaskDecorator recording(String name) {
            return task -> {
                String submitter = Apps.threadName();
                return () -> {
                    entered.add(name + " from " + submitter + " on " + Apps.threadName());
                    task.run();
                };
            };
        }
    }

    @EnableScheduling
    static class Timers {
        final CompletableFuture<String> named = new CompletableFuture<>();
        final CompletableFuture<String> plain = new CompletableFuture<>();

        @Scheduled(fixedDelay = 3_600_000, scheduler = "timers")
        void onThePool() {
            named.complete(Apps.threadName());
        }

        @Scheduled(initialDelay = 3_600_000, scheduler = "timers")
        void muchLater() {}

        @Scheduled(fixedDelay = 3_600_000)
        void onBootsScheduler() {
            plain.complete(Apps.threadName());
        }
    }

    @Test
    void aNamedMethodRunsOnThePoolAndAPlainOneOnBootsExecutor() throws Exception {
        try (var app = start(List.of())) {
            Service service = app.getBean(Service.class);
            CompletableFuture<String> told = new CompletableFuture<>();
            service.tell(told);
            assertEquals("orders-1", resultOf(told));
            assertEquals("orders-1", resultOf(service.named()));
            assertEquals("orders-1", resultOf(service.namedByPlaceholder()));
            assertEquals("task-1", resultOf(service.plain()));
            assertInstanceOf(ThreadPoolTaskExecutor.class, app.getBean("applicationTaskExecutor"));
            for (Exception failure : List.of(new IOException(), new IllegalStateException())) {
                assertSame(
                        failure,
                        assertThrows(ExecutionException.class, () -> resultOf(service.fail(failure)))
                                .getCause());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "force"})
    void onePropertyMakesAPoolTheApplicationsExecutor(String mode) throws Exception {
        try (var app = start(
                List.of(OwnExecutor.class), "sluice.task-executor=orders", "spring.task.execution.mode=" + mode)) {
            assertEquals("orders-1", resultOf(app.getBean(Service.class).plain()));
        }
    }

    @Test
    void anApplicationsOwnTaskExecutorIsNeverReplaced() {
        var error = SettingsTest.startUpErrorOf(
                () -> start(List.of(OwnApplicationExecutor.class), "sluice.task-executor=orders"));
        assertTrue(error.getReason().contains("its own bean named applicationTaskExecutor"), error::getReason);
    }

    @Test
    void aCallThatThePoolDiscardsOrRejectsDoesNotHang() {
        try (var app = start(List.of(), "sluice.pools.orders.queue-capacity=1");
                BlockingTask blocker = BlockingTask.on(app.getBean(Pool.class))) {
            Service service = app.getBean(Service.class);
            Pool pool = app.getBean(Pool.class);
            CompletableFuture<String> queued = service.named();
            assertEquals(
                    Map.of(Service.class.getName() + ".named", 1), pool.dump().queued());
            assertThrows(TaskRejectedException.class, service::named);
            pool.shutdownNow();
            assertTrue(queued.isCancelled());
        }
    }

    @Test
    void everyDecoratorBeanAppliesOnce() throws Exception {
        try (var app = start(List.of(Decorators.class), "sluice.task-executor=orders")) {
            resultOf(app.getBean(Service.class).plain());
            String route = " from " + Apps.threadName() + " on orders-1";
            assertEquals(List.of("second" + route, "first" + route), app.getBean(Decorators.class).entered);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void metersBindToARegistryWithoutTheActuator(boolean timers) {
        try (var app = start(List.of(SimpleMeterRegistry.class), "sluice.metrics.timers=" + timers)) {
            MeterRegistry registry = app.getBean(MeterRegistry.class);
            assertEquals(
                    1,
                    registry.get("executor.pool.max")
                            .tag("name", "orders")
                            .gauge()
                            .value());
            assertEquals(timers, registry.find("executor.idle").timer() != null);
        }
    }

    @Test
    void aScheduledPoolLeavesBootsSchedulerAndItsTimersDoNotHoldUpTheStop() throws Exception {
        Pool pool;
        try (var app = Apps.small(Timers.class)
                .properties("sluice.pools.timers.scheduled=true", "spring.lifecycle.timeout-per-shutdown-phase=1h")
                .run()) {
            pool = app.getBean(Pool.class);
            assertTrue(resultOf(app.getBean(Timers.class).named).startsWith("timers-"));
            assertEquals("scheduling-1", resultOf(app.getBean(Timers.class).plain));
        }
        assertTrue(pool.isTerminated());
    }

    private static ConfigurableApplicationContext start(List<Class<?>> beans, String... properties) {
        return Apps.small(Enabled.class, Service.class)
                .sources(beans.toArray(Class<?>[]::new))
                .properties("sluice.pools.orders.threads=1")
                .properties(properties)
                .run();
    }
}

package dev.sluice.spring;

import static dev.sluice.spring.Apps.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.Test;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.aop.support.AopUtils;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.EnableAspectJAutoProxy;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.EnableAsync;

/** No {@code @Async} call is lost or miscounted, however it reaches its pool. */
@SuppressWarnings("try")
class AsyncFailureTest {

    private static final String NO_REQUEST = "no request";

    @EnableAsync
    static class Enabled {}

    static class Service {
        @Async("orders")
        void fail(Exception failure) throws Exception {
            throw failure;
        }

        @Async("orders")
        CompletableFuture<String> named() {
            return completedFuture(Apps.threadName());
        }

        @Async
        CompletableFuture<String> plain() {
            return completedFuture(Apps.threadName());
        }
    }

    static class ThrowingDecorator {
        @Bean
        TaskDecorator decorator() {
            return task -> {
                throw new IllegalStateException(NO_REQUEST);
            };
        }
    }

    static class ThrowingWrapper {
        @Bean
        TaskDecorator decorator() {
            return task -> () -> {
                throw new IllegalStateException(NO_REQUEST);
            };
        }
    }

    static class SluiceDecorator {
        final List<String> threads = new CopyOnWriteArrayList<>();

        @Bean
        dev.sluice.api.TaskDecorator decorator() {
            return task -> () -> {
                threads.add(Apps.threadName());
                task.run();
            };
        }
    }

    /** A bean of its own, since Boot hides the configurer behind another. */
    static class Seen {
        final List<Throwable> handled = new CopyOnWriteArrayList<>();
        final List<Pool> made = new CopyOnWriteArrayList<>();
    }

    static class Configurer implements AsyncConfigurer {
        private final Seen seen;

        Configurer(Seen seen) {
            this.seen = seen;
        }

        @Override
        public Executor getAsyncExecutor() {
            Pool pool = Sluice.single("configured");
            seen.made.add(pool);
            return pool;
        }

        @Override
        public AsyncUncaughtExceptionHandler getAsyncUncaughtExceptionHandler() {
            return (failure, method, arguments) -> seen.handled.add(failure);
        }
    }

    @Aspect
    @EnableAspectJAutoProxy(proxyTargetClass = true)
    static class Tracing {
        final List<String> seen = new CopyOnWriteArrayList<>();

        @Before("execution(* java.util.concurrent.Executor+.execute(..))")
        void note() {
            seen.add("execute");
        }
    }

    private final CapturedLog log = new CapturedLog();

    @Test
    void theCallerGetsWhatADecoratorThrows() {
        try (var app = start(ThrowingDecorator.class)) {
            Service service = app.getBean(Service.class);
            assertEquals(
                    NO_REQUEST,
                    assertThrows(IllegalStateException.class, () -> service.fail(new IOException()))
                            .getMessage());
            assertEquals(
                    NO_REQUEST,
                    assertThrows(IllegalStateException.class, service::named).getMessage());
        }
    }

    @Test
    void aWrapperThatFailsOnTheWorkerFailsTheFutureOrIsLogged() throws Exception {
        try (var app = start(ThrowingWrapper.class)) {
            Service service = app.getBean(Service.class);
            CompletableFuture<String> future = service.named();
            assertEquals(
                    NO_REQUEST,
                    assertThrows(ExecutionException.class, () -> resultOf(future))
                            .getCause()
                            .getMessage());
            service.fail(new IOException());
            await().atMost(1, MINUTES)
                    .until(() -> log.has("ERROR Pool \"orders\": " + Service.class.getName() + ".fail did not run"));
        }
    }

    @Test
    void aVoidCallThatExpiresIsLogged() throws Exception {
        try (var app = start(Enabled.class, "sluice.pools.orders.queue-deadline=10ms");
                BlockingTask blocker = BlockingTask.on(app.getBean(Pool.class))) {
            app.getBean(Service.class).fail(new IOException());
            await().atMost(1, MINUTES)
                    .until(() -> log.has("ERROR Pool \"orders\": " + Service.class.getName() + ".fail did not run"));
        }
    }

    @Test
    void aVoidMethodThatThrowsIsHandledOnceAndCountedAsFailed() throws Exception {
        try (var app = start(Configurer.class)) {
            Pool pool = app.getBean(Pool.class);
            IOException failure = new IOException();
            app.getBean(Service.class).fail(failure);
            assertTrue(pool.awaitIdle(Duration.ofMinutes(1)));
            assertEquals(List.of(failure), app.getBean(Seen.class).handled);
            assertEquals(
                    List.of(1L, 0L), List.of(pool.stats().failed(), pool.stats().completed()));
        }
    }

    @Test
    void aVoidMethodThatThrowsInItsCallerDoesNotThrowToIt() throws Exception {
        try (var app = start(
                        Configurer.class,
                        "sluice.pools.orders.queue-capacity=0",
                        "sluice.pools.orders.on-reject=caller-runs");
                BlockingTask blocker = BlockingTask.on(app.getBean(Pool.class))) {
            IOException failure = new IOException();
            app.getBean(Service.class).fail(failure);
            assertEquals(List.of(failure), app.getBean(Seen.class).handled);
        }
    }

    @Test
    void aCallOnAConfigurersPoolIsTiedToItsFuture() throws Exception {
        try (var app = start(Configurer.class)) {
            Service service = app.getBean(Service.class);
            assertEquals("configured-1", resultOf(service.plain()));
            List<Pool> made = app.getBean(Seen.class).made;
            try (Pool pool = made.get(0);
                    BlockingTask blocker = BlockingTask.on(pool)) {
                assertTrue(service.plain().cancel(true));
                assertEquals(0, pool.stats().queued());
                assertEquals(1, made.size());
            }
        }
    }

    @Test
    void aBeanOfSluicesOwnDecoratorTypeApplies() throws Exception {
        try (var app = start(SluiceDecorator.class)) {
            resultOf(app.getBean(Service.class).named());
            assertEquals(List.of("orders-1"), app.getBean(SluiceDecorator.class).threads);
        }
    }

    @Test
    void anAspectCanAdviseEveryExecutor() throws Exception {
        Pool timers;
        try (var app = start(Tracing.class, "sluice.pools.timers.scheduled=true", "sluice.task-executor=orders")) {
            timers = app.getBean("timers", Pool.class);
            assertTrue(AopUtils.isCglibProxy(timers));
            timers.execute(() -> {});
            assertFalse(app.getBean(Tracing.class).seen.isEmpty());
            assertEquals("orders-1", resultOf(app.getBean(Service.class).plain()));
        }
        assertTrue(timers.isTerminated());
    }

    private ConfigurableApplicationContext start(Class<?> bean, String... properties) {
        return Apps.small(Enabled.class, Service.class, Seen.class, bean)
                .initializers(log)
                .properties("sluice.pools.orders.threads=1")
                .properties(properties)
                .run();
    }
}

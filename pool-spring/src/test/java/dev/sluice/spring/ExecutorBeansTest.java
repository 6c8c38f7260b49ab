package dev.sluice.spring;

import static dev.sluice.spring.Apps.resultOf;
import static java.util.concurrent.TimeUnit.DAYS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.annotation.PreDestroy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;

/** Executors that the application makes, beans that depend on executors, and contexts that share them. */
@SuppressWarnings("try")
class ExecutorBeansTest {

    private static final String GRACE = "spring.lifecycle.timeout-per-shutdown-phase=";

    static class OtherTypes {
        @Bean
        @Lazy
        Executor lazy() {
            return Sluice.single("lazy");
        }

        @Bean
        ScheduledExecutorService timers() {
            return Sluice.builder("timers").buildScheduled();
        }

        @Bean
        ThreadPoolExecutor swapped() {
            return new SluiceExecutor("swapped", 1, 1, 0, DAYS, SluiceQueue.unbounded());
        }

        @Bean(destroyMethod = "")
        Pool shared() {
            return Sluice.fixed("shared", 2);
        }

        @Bean
        Lane lane(Pool shared) {
            return shared.lane("lane", lane -> lane.threads(1));
        }

        @Bean
        KeyedExecutor<String> keyed(Pool shared) {
            return shared.keyed("keyed", keys -> {});
        }
    }

    record Between(Pool pool) {}

    /** Runs a loop until it is stopped, and then flushes, all on the pool. */
    static class Poller implements SmartLifecycle {
        final BlockingTask loop = new BlockingTask();
        final CompletableFuture<String> flushed = new CompletableFuture<>();
        private final Pool pool;
        private volatile boolean running;

        Poller(Between between) {
            pool = between.pool();
        }

        @Override
        public void start() {
            running = true;
            pool.execute(loop);
        }

        @Override
        public void stop() {
            running = false;
            loop.release();
            flushed.complete(pool.supplyAsync(Apps::threadName).join());
        }

        @Override
        public boolean isRunning() {
            return running;
        }

        @Override
        public int getPhase() {
            return 0;
        }
    }

    static class Buffer {
        final List<String> events = new CopyOnWriteArrayList<>();
        private final Pool pool;

        Buffer(Pool pool) {
            this.pool = pool;
        }

        @PreDestroy
        void flush() {
            pool.execute(() -> events.add("flushed"));
        }
    }

    /** It is made last and depends on nothing, so Spring alone would destroy it first. */
    static class Database {
        Runnable onClose = () -> {};

        @PreDestroy
        void close() {
            onClose.run();
        }
    }

    static class Larger {
        @Bean
        Pool same() {
            return Sluice.fixed("orders", 5);
        }
    }

    @Test
    @SuppressWarnings("unchecked")
    void everyKindIsMeteredAndStoppedWhateverItsDeclaredType() {
        var app = Apps.small(OtherTypes.class, SimpleMeterRegistry.class)
                .initializers(new CapturedLog())
                .properties(GRACE + "50ms")
                .run();
        ExecutorService lazy = app.getBean("lazy", ExecutorService.class);
        ExecutorService swapped = app.getBean("swapped", ExecutorService.class);
        Lane lane = app.getBean("lane", Lane.class);
        KeyedExecutor<String> keyed = app.getBean(KeyedExecutor.class);
        for (String name : List.of("lazy", "timers", "swapped", "shared/lane", "shared/keyed")) {
            assertEquals(
                    1,
                    app.getBean(MeterRegistry.class)
                            .find("executor.active")
                            .tag("name", name)
                            .gauges()
                            .size(),
                    name);
        }
        try (Pool shared = app.getBean("shared", Pool.class);
                BlockingTask first = BlockingTask.on(lazy);
                BlockingTask second = BlockingTask.on(swapped);
                BlockingTask third = BlockingTask.on(lane);
                BlockingTask fourth = BlockingTask.on(task -> keyed.execute("key", task))) {
            List<Future<?>> waiting = List.of(
                    lazy.submit(() -> {}),
                    swapped.submit(() -> {}),
                    lane.submit(() -> {}),
                    keyed.submit("key", () -> 1),
                    app.getBean(ScheduledExecutorService.class).schedule(() -> {}, 1, DAYS));
            app.close();
            waiting.forEach(future -> assertTrue(future.isCancelled(), future::toString));
            assertFalse(shared.isShutdown());
        }
    }

    @Test
    void aBeanStopsBeforeThePoolThatItDependsOn() throws Exception {
        Poller poller;
        try (var app = Apps.small(Between.class, Poller.class)
                .properties("sluice.pools.orders.threads=1", GRACE + "1h")
                .run()) {
            poller = app.getBean(Poller.class);
        }
        assertEquals("orders-1", resultOf(poller.flushed));
    }

    @Test
    void aDestroyMethodCanUseItsPoolWhichStopsBeforeOtherBeansAreDestroyed() {
        List<String> events;
        try (var app = Apps.small(Buffer.class, Database.class)
                .properties("sluice.pools.orders.threads=1", GRACE + "1h")
                .run()) {
            events = app.getBean(Buffer.class).events;
            Pool pool = app.getBean(Pool.class);
            app.getBean(Database.class).onClose = () -> events.add("pool " + pool.state());
        }
        assertEquals(List.of("flushed", "pool TERMINATED"), events);
    }

    @Test
    void aChildContextSharesItsParentsPoolsAndGivesBackTheMetersThatItTook() {
        try (var parent = Apps.small(SimpleMeterRegistry.class)
                .properties("sluice.pools.orders.threads=1", "sluice.task-executor=orders")
                .run()) {
            Pool orders = parent.getBean(Pool.class);
            MeterRegistry registry = parent.getBean(MeterRegistry.class);
            try (var child = Apps.small(Larger.class).parent(parent).run()) {
                assertSame(orders, child.getBean("orders"));
                assertEquals(5, registry.get("executor.pool.max").gauge().value());
            }
            assertFalse(orders.isShutdown());
            assertEquals(1, registry.get("executor.pool.max").gauge().value());
        }
    }
}

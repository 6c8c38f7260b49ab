package dev.sluice.metrics;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import org.junit.jupiter.api.AfterEach;

/** A registry, a latch that holds tasks, and pools that end with the test. */
abstract class MetricsFixture {

    static final Runnable NOTHING = () -> {};

    final MeterRegistry registry = new SimpleMeterRegistry();
    final CountDownLatch release = new CountDownLatch(1);
    private final List<ExecutorService> pools = new ArrayList<>();

    @AfterEach
    void endPools() throws InterruptedException {
        release.countDown();
        for (ExecutorService pool : pools) {
            pool.shutdownNow();
            assertTrue(pool.awaitTermination(60, SECONDS));
        }
    }

    <E extends ExecutorService> E ending(E pool) {
        pools.add(pool);
        return pool;
    }

    Pool pool(String name, int threads, int capacity) {
        return ending(
                Sluice.builder(name).threads(threads).queueCapacity(capacity).build());
    }

    /** Returns once one more thread of {@code executor} waits for {@link #release}. */
    void occupy(Executor executor) {
        CountDownLatch started = new CountDownLatch(1);
        executor.execute(() -> {
            started.countDown();
            Uninterruptibles.awaitUninterruptibly(release);
        });
        Uninterruptibles.awaitUninterruptibly(started);
    }

    static void runTasks(Pool pool, int tasks) throws Exception {
        for (int i = 0; i < tasks; i++) {
            pool.submit(NOTHING).get();
        }
    }

    double value(String name, String... tags) {
        return valueOf(registry.get(name).tags(tags).meter());
    }

    /** A gauge's value, or a counter's or a timer's count. */
    static double valueOf(Meter meter) {
        return meter.measure().iterator().next().getValue();
    }
}

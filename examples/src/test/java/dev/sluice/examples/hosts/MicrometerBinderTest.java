package dev.sluice.examples.hosts;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

class MicrometerBinderTest extends PoolFixture {

    private final MeterRegistry registry = new SimpleMeterRegistry();

    @Test
    void theStockBinderReadsThePoolThroughOverloadAndShutdown() throws Exception {
        createPool(1, 2);
        ExecutorService monitored = ExecutorServiceMetrics.monitor(registry, executor, "host");
        occupy(monitored);
        Future<Boolean> onWorker = monitored.submit(this::isOnWorker);
        assertEquals(1, gauge("executor.queue.remaining"));
        monitored.execute(() -> {});
        assertThrows(RejectedExecutionException.class, () -> monitored.execute(() -> {}));

        assertEquals(1, gauge("executor.active"));
        assertEquals(2, gauge("executor.queued"));
        assertEquals(1, gauge("executor.pool.size"));
        assertEquals(1, gauge("executor.pool.core"));
        assertEquals(1, gauge("executor.pool.max"));

        release.countDown();
        assertTrue(onWorker.get());
        assertTrue(pool.awaitIdle(PATIENCE_SECONDS, SECONDS));
        assertEquals(3, registry.get("executor.completed").functionCounter().count());
        assertEquals(3, registry.get("executor").timer().count());

        monitored.shutdown();
        assertTrue(monitored.awaitTermination(PATIENCE_SECONDS, SECONDS));
    }

    private double gauge(String name) {
        return registry.get(name).gauge().value();
    }
}

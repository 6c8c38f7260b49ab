package dev.sluice.metrics;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toMap;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.google.common.collect.Maps;
import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.api.Pool;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.CallerRunsPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the meters with those that Micrometer's own binder gives a JDK pool. */
class JdkParityTest extends MetricsFixture {

    private final MeterRegistry stock = new SimpleMeterRegistry();
    private final ThreadPoolExecutor jdk =
            ending(new ThreadPoolExecutor(1, 2, 60, SECONDS, new LinkedBlockingQueue<>(3), new CallerRunsPolicy()));

    private record Shape(String name, Meter.Type type, Class<?> kind, List<Tag> tags, String baseUnit) {
        static Shape of(Meter meter) {
            Meter.Id id = meter.getId();
            return new Shape(id.getName(), id.getType(), meter.getClass(), id.getTags(), id.getBaseUnit());
        }
    }

    @Test
    void hasEveryStockMeterWithItsNameTypeTagsAndUnit() {
        ExecutorServiceMetrics.monitor(stock, jdk, "orders");
        new PoolMetrics(builtPool()).bindTo(registry);

        assertMetersAgree();
    }

    @ParameterizedTest
    @ValueSource(strings = {"shop", "shop.", "a.b", "", " "})
    void appliesPrefixAndTagsAsTheStockBinderDoes(String prefix) {
        Tags tags = Tags.of("region", "eu", "az", "1");
        ExecutorServiceMetrics.monitor(stock, jdk, "orders", prefix, tags);
        new PoolMetrics(builtPool()).withTags(tags).withPrefix(prefix).bindTo(registry);

        assertMetersAgree();
    }

    @Test
    void valuesAgreeForABuildersPool() throws Exception {
        Pool pool = builtPool();
        new PoolMetrics(pool).bindTo(registry);

        assertValuesAgreeThroughOverload(pool);
    }

    @Test
    void valuesAgreeForASluiceExecutor() throws Exception {
        SluiceExecutor executor = ending(new SluiceExecutor("orders", 1, 2, 60, SECONDS, new SluiceQueue<>(3)));
        executor.setRejectedExecutionHandler(new CallerRunsPolicy());
        new PoolMetrics(executor.asPool()).bindTo(registry);

        assertValuesAgreeThroughOverload(executor);
    }

    @Test
    void aCancelledTaskIsCompletedAsInTheJdk() {
        Pool pool = builtPool();
        new PoolMetrics(pool).bindTo(registry);
        ExecutorServiceMetrics.monitor(stock, jdk, "orders");
        for (ExecutorService each : List.of(jdk, pool)) {
            occupy(each);
            each.submit(NOTHING).cancel(false);
        }
        release.countDown();

        FunctionCounter theirs = stock.get("executor.completed").functionCounter();
        await().until(() -> theirs.count() == 2 && value("executor.completed") == 2);
    }

    private void assertValuesAgreeThroughOverload(ExecutorService sluice) throws Exception {
        List<ExecutorService> both = List.of(ExecutorServiceMetrics.monitor(stock, jdk, "orders"), sluice);
        for (ExecutorService each : both) {
            occupy(each);
            each.execute(NOTHING);
            each.submit(() -> {
                throw new IllegalStateException("on purpose");
            });
        }
        assertMetersAgree();
        assertEquals(1, value("executor.queue.remaining"));

        for (ExecutorService each : both) {
            each.execute(NOTHING);
            occupy(each); // The queue is full, so this starts the second thread.
            Future<Thread> overflow = each.submit(Thread::currentThread);
            assertEquals(Thread.currentThread(), overflow.get());
        }
        assertMetersAgree();
        assertEquals(2, value("executor.active"));

        release.countDown();
        await().until(() -> jdk.getCompletedTaskCount() == 5);
        await().untilAsserted(this::assertMetersAgree);
        assertEquals(5, value("executor.completed"));
        assertEquals(6, value("executor"));
    }

    private Pool builtPool() {
        return ending(Sluice.builder("orders")
                .coreThreads(1)
                .maxThreads(2)
                .queueCapacity(3)
                .onReject(new CallerRunsPolicy())
                .build());
    }

    private void assertMetersAgree() {
        Map<Shape, Double> expected = valuesIn(stock);
        assertFalse(expected.isEmpty());
        assertEquals(expected, Maps.filterKeys(valuesIn(registry), expected::containsKey));
    }

    private static Map<Shape, Double> valuesIn(MeterRegistry meters) {
        return meters.getMeters().stream().collect(toMap(Shape::of, MetricsFixture::valueOf));
    }
}

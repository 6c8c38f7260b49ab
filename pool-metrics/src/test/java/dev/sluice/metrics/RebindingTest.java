package dev.sluice.metrics;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.Pool;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RebindingTest extends MetricsFixture {

    @Test
    void metersFollowTheNewPoolWhileTheOldOneDrains() throws Exception {
        SpiedPool old = new SpiedPool(pool("x", 1, 10));
        new PoolMetrics(old.pool).bindTo(registry);
        occupy(old.pool);
        old.pool.execute(NOTHING);
        old.pool.shutdown();

        Pool next = pool("x", 3, 10);
        new PoolMetrics(next).bindTo(registry);
        assertEquals(List.of(), old.listeners);
        assertEquals(3, value("executor.pool.max"));
        assertEquals(0, value("executor.queued"));

        runTasks(next, 5);
        release.countDown();
        assertTrue(old.pool.awaitTermination(60, SECONDS));
        assertEquals(5, value("executor.completed"));
        assertEquals(5, value("executor"));
        assertEquals(5, value("executor.idle"));
        assertEquals(1, value("executor.state", "state", "running"));
    }

    @Test
    void closingTheOldBinderLeavesTheNewPoolsMeters() {
        PoolMetrics old = new PoolMetrics(pool("x", 1, 0));
        old.bindTo(registry);
        int meters = registry.getMeters().size();
        new PoolMetrics(pool("x", 2, 0)).bindTo(registry);
        old.close();

        assertEquals(meters, registry.getMeters().size());
        assertEquals(2, value("executor.pool.max"));
    }

    @Test
    void aNewPoolWithoutTimersDoesNotInheritTheOldOnes() {
        new PoolMetrics(pool("x", 1, 0)).bindTo(registry);
        new PoolMetrics(pool("x", 1, 0)).withoutTimers().bindTo(registry);

        assertNull(registry.find("executor").timer());
    }

    @Test
    void poolsOfOneNameStandSideBySideUnderOtherTagsOrPrefixes() {
        new PoolMetrics(pool("x", 1, 0)).withTag("shard", "a").bindTo(registry);
        new PoolMetrics(pool("x", 2, 0)).withTag("shard", "b").bindTo(registry);
        new PoolMetrics(pool("x", 3, 0)).withTag("shard", "b").withPrefix("p").bindTo(registry);

        assertEquals(1, value("executor.pool.max", "shard", "a"));
        assertEquals(2, value("executor.pool.max", "shard", "b"));
        assertEquals(3, value("p.executor.pool.max"));
    }

    @Test
    void takesOverANameThatTheStockBinderHadUnderMeterFilters() {
        registry.config().commonTags("app", "shop").meterFilter(MeterFilter.renameTag("executor", "name", "pool"));
        ExecutorServiceMetrics.monitor(registry, ending(Executors.newFixedThreadPool(7)), "x");
        try (PoolMetrics metrics = new PoolMetrics(pool("x", 2, 0))) {
            metrics.bindTo(registry);
            assertEquals(2, value("executor.pool.max", "pool", "x", "app", "shop"));
        }
        assertEquals(List.of(), registry.getMeters());
    }

    @Test
    void rebindingReachesTheRegistriesInsideAComposite() throws Exception {
        MeterRegistry composite = new CompositeMeterRegistry().add(registry);
        Pool old = pool("x", 1, 1);
        new PoolMetrics(old).bindTo(composite);
        runTasks(old, 3);
        Pool next = pool("x", 2, 1);
        new PoolMetrics(next).bindTo(composite);
        runTasks(next, 1);

        assertEquals(1, value("executor.completed"));
        assertEquals(1, value("executor"));
    }

    @Test
    void bindingTwiceCountsEachTaskOnce() throws Exception {
        Pool pool = pool("x", 1, 1);
        PoolMetrics metrics = new PoolMetrics(pool);
        metrics.bindTo(registry);
        metrics.bindTo(registry);
        runTasks(pool, 4);

        assertEquals(4, value("executor"));
    }

    @Test
    void oneBinderServesSeveralRegistriesAndCloseEmptiesThemAll() throws Exception {
        SpiedPool spy = new SpiedPool(pool("x", 1, 1));
        List<MeterRegistry> registries = List.of(registry, new SimpleMeterRegistry());
        PoolMetrics metrics = new PoolMetrics(spy.pool);
        registries.forEach(metrics::bindTo);
        runTasks(spy.pool, 4);
        for (MeterRegistry each : registries) {
            assertEquals(4, each.get("executor").timer().count());
            assertEquals(4, each.get("executor.completed").functionCounter().count());
        }

        metrics.close();
        metrics.close();
        registries.forEach(each -> assertEquals(List.of(), each.getMeters()));
        assertEquals(List.of(), spy.listeners);
    }

    @Test
    void aBindThatTheRegistryRejectsLeavesNothingBehind() {
        registry.config().meterFilter(new MeterFilter() {
            @Override
            public Meter.Id map(Meter.Id id) {
                if (id.getName().equals("executor")) {
                    throw new IllegalArgumentException("no such meter here");
                }
                return id;
            }
        });
        PoolMetrics metrics = new PoolMetrics(pool("x", 1, 0)).withTags(Tags.empty());

        assertThrows(IllegalArgumentException.class, () -> metrics.bindTo(registry));
        assertEquals(List.of(), registry.getMeters());
    }

    @Test
    void racingBindsLeaveEveryMeterOnOnePool() throws Exception {
        int racers = 4;
        CyclicBarrier start = new CyclicBarrier(racers);
        List<SpiedPool> spies = IntStream.rangeClosed(1, racers)
                .mapToObj(size -> new SpiedPool(pool("x", size, size)))
                .toList();
        List<Callable<Void>> binds = spies.stream()
                .<Callable<Void>>map(spy -> () -> {
                    start.await();
                    new PoolMetrics(spy.pool).bindTo(registry);
                    return null;
                })
                .toList();
        Pool threads = pool("racers", racers, racers);
        for (int round = 0; round < 100; round++) {
            for (Future<Void> bind : threads.invokeAll(binds)) {
                bind.get();
            }
            double winner = value("executor.pool.max");
            assertEquals(winner, value("executor.pool.core"));
            assertEquals(winner, value("executor.queue.remaining"));
            assertEquals(
                    List.of(spies.get((int) winner - 1)),
                    spies.stream().filter(spy -> !spy.listeners.isEmpty()).toList());
        }
    }
}

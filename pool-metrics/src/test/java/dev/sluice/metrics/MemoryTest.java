package dev.sluice.metrics;

import static com.google.common.testing.GcFinalization.awaitClear;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.testing.GcFinalization;
import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class MemoryTest extends MetricsFixture {

    /** Kept by the test, as a user who means to close it would keep it. */
    private PoolMetrics kept;

    @Test
    void aRunningPoolsMetersOutliveTheBinder() throws Exception {
        Pool pool = pool("x", 2, 10);
        awaitClear(bindAndDrop(pool, registry));
        runTasks(pool, 3);

        assertEquals(3, value("executor.completed"));
        assertEquals(3, value("executor"));
        assertEquals(2, value("executor.pool.max"));
        assertNoNaN();
    }

    @Test
    void finalCountsOutliveThePoolUntilTheBinderIsClosed() throws Exception {
        awaitClear(bindRunAndEnd(() -> Sluice.fixed("x", 1)));
        assertFinalCounts();

        kept.close();
        assertTrue(registry.getMeters().isEmpty());
    }

    @Test
    void finalCountsOutliveThePoolAndTheBinder() throws Exception {
        awaitClear(bindRunAndEnd(() -> Sluice.fixed("x", 1)));
        WeakReference<PoolMetrics> binder = new WeakReference<>(kept);
        kept = null;
        awaitClear(binder);

        assertFinalCounts();
    }

    @Test
    void anEndedExecutorIsNotKeptByItsOwnRejectHandler() throws Exception {
        awaitClear(bindRunAndEnd(() -> {
            SluiceExecutor executor = new SluiceExecutor("x", 1, 1, 0, SECONDS, new SluiceQueue<>(10));
            executor.setRejectedExecutionHandler(
                    (task, unused) -> executor.getQueue().add(task));
            return executor.asPool();
        }));

        assertFinalCounts();
    }

    @Test
    void aPoolThatHadEndedBeforeItWasBoundIsNotKept() throws Exception {
        awaitClear(runEndAndBind());

        assertFinalCounts();
    }

    @Test
    void anEndedPoolsMetersAreReplacedByThoseOfANewPool() throws Exception {
        awaitClear(bindRunAndEnd(() -> Sluice.fixed("x", 1)));
        new PoolMetrics(pool("x", 4, 0)).bindTo(registry);

        assertEquals(0, value("executor.completed"));
        assertEquals(4, value("executor.pool.max"));
        assertNoNaN();
    }

    @Test
    void submitsToAnEndedPoolStillShow() {
        Pool pool = pool("x", 1, 0);
        new PoolMetrics(pool).bindTo(registry);
        pool.close();

        assertFalse(pool.tryExecute(NOTHING));
        assertEquals(1, value("executor.rejections", "reason", "shutdown"));
    }

    @Test
    void anUnreferencedRegistryIsNotKept() {
        MeterRegistry dropped = new SimpleMeterRegistry();
        WeakReference<MeterRegistry> reference = new WeakReference<>(dropped);
        bindAndDrop(Sluice.fixed("x", 1), dropped);
        dropped = null;

        awaitClear(reference);
    }

    @Test
    void twoMillionRejectionsLeaveMemoryFlat() {
        Pool pool = pool("x", 1, 0);
        pool.reconfigure(settings -> settings.onReject(RejectHandler.discard()));
        new PoolMetrics(pool).bindTo(registry);
        occupy(pool);
        int meters = registry.getMeters().size();
        long before = liveHeap();

        for (int i = 0; i < 1_000_000; i++) {
            var unused = pool.submit(NOTHING);
            pool.tryExecute(NOTHING);
        }

        long growth = liveHeap() - before;
        assertEquals(2_000_000, value("executor.rejections", "reason", "full"));
        assertEquals(meters, registry.getMeters().size());
        // Keeping even a compressed pointer for each rejection would take twice this.
        assertTrue(growth < 4_000_000, "the live heap grew by " + growth + " bytes");
    }

    private static long liveHeap() {
        GcFinalization.awaitFullGc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    private static WeakReference<PoolMetrics> bindAndDrop(Pool pool, MeterRegistry target) {
        PoolMetrics metrics = new PoolMetrics(pool);
        metrics.bindTo(target);
        return new WeakReference<>(metrics);
    }

    /** Nothing reads a meter here, so the counts can only have been taken as the pool ended. */
    private WeakReference<Pool> bindRunAndEnd(Supplier<Pool> factory) throws Exception {
        try (Pool pool = factory.get()) {
            kept = new PoolMetrics(pool);
            kept.bindTo(registry);
            runTasks(pool, 7);
            return new WeakReference<>(pool);
        }
    }

    private WeakReference<Pool> runEndAndBind() throws Exception {
        Pool pool = Sluice.fixed("x", 1);
        kept = new PoolMetrics(pool);
        runTasks(pool, 7);
        pool.close();
        kept.bindTo(registry);
        return new WeakReference<>(pool);
    }

    private void assertFinalCounts() {
        assertEquals(7, value("executor.completed"));
        assertEquals(7, value("executor.ended", "ending", "completed"));
        assertEquals(0, value("executor.pool.size"));
        assertEquals(1, value("executor.pool.retired"));
        assertEquals(1, value("executor.pool.max"));
        assertEquals(1, value("executor.state", "state", "terminated"));
        assertEquals(0, value("executor.state", "state", "shutdown"));
        assertNoNaN();
    }

    private void assertNoNaN() {
        registry.forEachMeter(meter -> assertFalse(Double.isNaN(valueOf(meter)), meter.getId()::toString));
    }
}

package dev.sluice.examples.hosts;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.codahale.metrics.InstrumentedExecutorService;
import com.codahale.metrics.MetricRegistry;
import dev.sluice.api.RejectHandler;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Dropwizard replaces a pool's reject handler with one that counts and then calls the original. */
class DropwizardTest extends PoolFixture {

    private final MetricRegistry registry = new MetricRegistry();
    private ExecutorService instrumented;
    private Future<Boolean> queued;

    @BeforeEach
    void createSmallPool() {
        createPool(1, 1);
    }

    @Test
    void readsThePoolAndCountsRejectionsThroughOverloadAndShutdown() throws Exception {
        instrumentAndFill();
        String message = assertThrows(RejectedExecutionException.class, () -> instrumented.execute(() -> {}))
                .getMessage();
        assertTrue(message.contains(pool.name()), message);
        assertEquals(1, gauge("pool.size"));
        assertEquals(1, gauge("tasks.active"));
        assertEquals(1, gauge("tasks.queued"));
        assertEquals(0, gauge("tasks.capacity"));

        instrumented.shutdown();
        assertThrows(RejectedExecutionException.class, () -> instrumented.execute(() -> {}));
        release.countDown();
        assertTrue(queued.get());
        assertTrue(instrumented.awaitTermination(PATIENCE_SECONDS, SECONDS));
        assertEquals(2, registry.meter("host.completed").getCount());
        assertEquals(2, rejections());
        assertEquals(2, pool.stats().rejected());
    }

    @Test
    void aWrappedCallerRunsStillRunsInTheCaller() throws Exception {
        instrumentAndFill(RejectHandler.callerRuns());

        assertEquals(
                Thread.currentThread(),
                instrumented.submit(Thread::currentThread).get());
        assertEquals(1, rejections());
        assertEquals(1, pool.stats().ranInCaller());
    }

    @Test
    void aWrappedDiscardStillEndsTheFuture() throws Exception {
        instrumentAndFill(RejectHandler.discard());

        assertTrue(instrumented.submit(this::isOnWorker).isCancelled());
        assertEquals(1, rejections());
        assertEquals(1, pool.stats().discarded());
    }

    @Test
    void aWrappedDiscardOldestStillEndsTheEvictedFuture() throws Exception {
        instrumentAndFill(RejectHandler.discardOldest());
        Future<Boolean> newest = instrumented.submit(this::isOnWorker);

        assertTrue(queued.isCancelled());
        release.countDown();
        assertTrue(newest.get());
        assertEquals(1, rejections());
    }

    @Test
    void aWrappedBlockStillWaitsForRoom() throws Exception {
        instrumentAndFill(RejectHandler.block());
        Thread submitter = new Thread(() -> instrumented.execute(() -> {}));
        submitter.start();

        await().until(() -> pool.stats().blockedSubmitters() == 1);
        assertFalse(queued.isDone());
        release.countDown();
        submitter.join();
        await().until(() -> pool.stats().completed() == 3);
        assertEquals(1, rejections());
    }

    private void instrumentAndFill(RejectHandler handler) throws InterruptedException {
        pool.reconfigure(settings -> settings.onReject(handler));
        instrumentAndFill();
    }

    private void instrumentAndFill() throws InterruptedException {
        instrumented = new InstrumentedExecutorService(executor, registry, "host");
        occupy(instrumented);
        queued = instrumented.submit(this::isOnWorker);
    }

    private long rejections() {
        return registry.getCounters().get("host.rejected").getCount();
    }

    private Object gauge(String name) {
        return registry.getGauges().get("host." + name).getValue();
    }
}

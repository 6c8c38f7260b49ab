package dev.sluice.lifecycle;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.assertMentions;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.api.Labelled;
import dev.sluice.api.Pool;
import dev.sluice.api.StopReport;
import dev.sluice.support.CapturedLog;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StagedStopTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final Pool pool = fixture.build(Sluice.builder("p").threads(2));
    private final Semaphore started = new Semaphore(0);
    private final CountDownLatch release = new CountDownLatch(1);

    /** Ignores interrupts. */
    private final Runnable uninterruptible = Labelled.runnable("uninterruptible", () -> {
        started.release();
        Uninterruptibles.awaitUninterruptibly(release, PATIENCE);
    });

    @AfterEach
    void release() {
        release.countDown();
    }

    @Test
    void queueThatDrainsInTimeIsReportedAsFinished() throws Exception {
        pool.submit(NOTHING).get();
        pool.pause();
        pool.execute(NOTHING);
        Future<?> failing = pool.submit(() -> Integer.parseInt("many"));
        StopReport report = pool.stop(Duration.ofSeconds(Long.MAX_VALUE));
        assertTrue(report.drained() && pool.isTerminated() && failing.isDone());
        assertEquals("2 finished, 0 cancelled before they started, 0 interrupted, 0 stuck", report.toString());
    }

    @Test
    void idlePoolDrainsWithNoGrace() {
        pool.prestartAllCoreThreads();
        assertTrue(pool.stop(Duration.ZERO, PATIENCE).drained());
    }

    @Test
    void afterTheGraceRunningTasksAreInterruptedAndQueuedOnesCancelled() throws Exception {
        Gate gate = fixture.occupy(pool, 2);
        List<Future<?>> queued = List.of(
                pool.submit(NOTHING),
                pool.runAsync(NOTHING),
                pool.lane("lane", settings -> {}).submit(NOTHING),
                pool.<String>keyed("keyed", settings -> {}).submit("key", () -> 1));
        pool.execute(NOTHING);
        StopReport report = pool.stop(Duration.ofMillis(1), PATIENCE);
        assertTrue(report.terminated());
        assertFalse(report.drained());
        assertTrue(queued.stream().allMatch(Future::isCancelled));
        assertTrue(report.unrun().contains(NOTHING));
        assertEquals(2, gate.interrupts());
        assertEquals(List.of("dev.sluice.support.Gate", "dev.sluice.support.Gate"), report.interrupted());
        assertEquals("2 finished, 5 cancelled before they started, 2 interrupted, 0 stuck", report.toString());
    }

    @Test
    void stuckTaskIsNamedAndItsFutureEnded() throws Exception {
        Future<?> future = pool.submit(uninterruptible);
        started.acquire();
        CompletableFuture<?> completable = pool.lane("lane", settings -> {}).runAsync(uninterruptible);
        started.acquire();
        StopReport report = pool.stop(Duration.ZERO, Duration.ofMillis(1));
        assertFalse(report.terminated());
        assertEquals(Set.of("uninterruptible on \"p-1\"", "uninterruptible on \"p-2\""), Set.copyOf(report.stuck()));
        assertTrue(future.isCancelled() && completable.isCancelled());
    }

    @Test
    void futuresOfASluiceExecutorEndToo() throws Exception {
        SluiceExecutor executor = fixture.manage(new SluiceExecutor(1, 1, 0, SECONDS, new LinkedBlockingQueue<>()));
        Future<?> running = executor.submit(uninterruptible);
        started.acquire();
        Future<?> queued = executor.submit(NOTHING);
        assertEquals(
                1, executor.asPool().stop(Duration.ZERO, Duration.ZERO).stuck().size());
        assertTrue(running.isCancelled() && queued.isCancelled());
    }

    @Test
    void futureThatThrowsAsItIsCancelledDoesNotKeepOthersFromEnding() throws Exception {
        fixture.occupy(pool, 2);
        pool.execute(new FutureTask<>(NOTHING, 1) {
            @Override
            protected void done() {
                throw new IllegalStateException("from done()");
            }
        });
        FutureTask<?> next = new FutureTask<>(NOTHING, 2);
        pool.execute(next);
        CapturedLog log = fixture.captureLog();
        assertTrue(pool.stop(Duration.ZERO, PATIENCE).terminated());
        assertEquals(List.of("Pool \"p\": a future threw as it was cancelled"), log.messages());
        assertTrue(next.isCancelled());
    }

    @Test
    void taskWhoseThreadHadNotBegunIsReportedAsInterrupted() {
        Gate gate = fixture.gate();
        Pool slow = fixture.build(Sluice.builder("slow")
                .threadFactory(worker -> new Thread(() -> {
                    fixture.gate().run(); // Until shutdownNow's interrupt.
                    worker.run();
                })));
        slow.execute(gate);
        StopReport report = slow.stop(Duration.ZERO, PATIENCE);
        assertEquals(1, gate.interrupts());
        assertEquals(List.of("a task that was just starting"), report.interrupted());
    }

    @Test
    void interruptSkipsTheWaitsButNoStage() throws Exception {
        Future<?> future = pool.submit(uninterruptible);
        started.acquire();
        Thread.currentThread().interrupt();
        StopReport report = pool.stop(Duration.ofDays(1), Duration.ofDays(1));
        assertTrue(Thread.interrupted());
        assertEquals(List.of("uninterruptible"), report.interrupted());
        assertTrue(future.isCancelled());
    }

    @Test
    void badCallIsRejectedBeforeAnythingStops() throws Exception {
        assertMentions(
                assertThrows(IllegalArgumentException.class, () -> pool.stop(Duration.ofSeconds(-1))),
                "grace",
                "PT-1S");
        assertMentions(
                pool.submit(() -> assertThrows(IllegalStateException.class, () -> pool.stop(Duration.ZERO)))
                        .get(),
                "wait for itself");
        assertFalse(pool.isShutdown());
    }
}

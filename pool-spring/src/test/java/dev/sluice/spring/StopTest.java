package dev.sluice.spring;

import static dev.sluice.spring.Apps.resultOf;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

@SuppressWarnings("try")
class StopTest {

    private static final String GRACE = "spring.lifecycle.timeout-per-shutdown-phase=";

    static class OwnPools {
        @Bean
        Pool own() {
            return Sluice.single("own");
        }

        @Bean(destroyMethod = "")
        Pool shared() {
            return Sluice.single("shared");
        }
    }

    @Test
    void aDrainingPoolCanStillSubmitToAnother() throws Exception {
        var app = Apps.start("sluice.pools.a.threads=1", "sluice.pools.b.threads=1", GRACE + "1h");
        Pool a = app.getBean("a", Pool.class);
        Pool b = app.getBean("b", Pool.class);
        Thread closer = new Thread(app::close);
        try (BlockingTask blocker = BlockingTask.on(a)) {
            b.pause();
            var chained = a.supplyAsync(() -> 1)
                    .thenApplyAsync(n -> n + 1, b)
                    .thenApplyAsync(n -> n + 1, a)
                    .thenApplyAsync(n -> n + 1, b);
            closer.start();
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> closer.getState() == Thread.State.TIMED_WAITING
                            && Stream.of(closer.getStackTrace())
                                    .anyMatch(frame -> frame.getClassName().equals(GracefulShutdown.class.getName())));
            blocker.release();
            assertEquals(4, resultOf(chained));
        }
        closer.join();
        assertTrue(a.isTerminated() && b.isTerminated());
    }

    @Test
    void aStuckTaskIsReportedAndDoesNotHangTheClose() {
        CapturedLog log = new CapturedLog();
        var app = Apps.small(OwnPools.class)
                .initializers(log)
                .properties("sluice.pools.declared.threads=1", GRACE + "50ms")
                .run();
        Pool declared = app.getBean("declared", Pool.class);
        Pool own = app.getBean("own", Pool.class);
        try (Pool shared = app.getBean("shared", Pool.class);
                BlockingTask first = BlockingTask.on(declared);
                BlockingTask second = BlockingTask.on(own)) {
            Future<?> queued = declared.submit(() -> {});
            app.close();
            assertTrue(queued.isCancelled());
            assertFalse(shared.isShutdown());
            assertTrue(
                    log.has("WARN Pool \"declared\": stopped when the grace period ran out: 0 finished, 1"
                            + " cancelled before they started, 1 interrupted, 1 stuck: "
                            + BlockingTask.class.getName()),
                    log.lines::toString);
            assertTrue(log.has("WARN Pool \"own\": stopped when"), log.lines::toString);
        }
    }

    @Test
    void aPoolOutlivesAStopThatIsNotAClose() throws Exception {
        Future<String> last;
        try (var app = Apps.start("sluice.pools.a.threads=1")) {
            Pool pool = app.getBean(Pool.class);
            app.stop();
            app.start();
            assertEquals("a-1", resultOf(pool.submit(Apps::threadName)));
            app.stop();
            pool.pause(); // So that only a graceful stop runs the next task.
            last = pool.submit(Apps::threadName);
        }
        assertEquals("a-1", resultOf(last));
    }

    @Test
    void aTaskCanCloseTheApplicationWithoutWaitingForItself() throws Exception {
        CapturedLog log = new CapturedLog();
        var app = Apps.small()
                .initializers(log)
                .properties("sluice.pools.a.threads=1", "sluice.pools.b.threads=1", GRACE + "1h")
                .run();
        resultOf(CompletableFuture.runAsync(app::close, app.getBean("a", Pool.class)));
        assertTrue(log.has("INFO Pool \"a\": not waited for"), log.lines::toString);
        assertTrue(log.has("INFO Pool \"b\": stopped, with every task finished"), log.lines::toString);
    }

    @Test
    void tasksThatComeAfterTheShutdownAreReported() {
        CapturedLog log = new CapturedLog();
        var app = Apps.small()
                .initializers(log)
                .properties("sluice.pools.a.lanes.db=", GRACE + "1h")
                .run();
        Lane db = app.getBean("db", Lane.class);
        db.shutdown();
        assertFalse(db.tryExecute(() -> {}));
        app.close();

        assertTrue(log.has("WARN Pool \"a\": rejected 1 tasks"), log.lines::toString);
    }
}

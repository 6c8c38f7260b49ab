package dev.sluice.tracing;

import static dev.sluice.tracing.Probe.inRequest;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.alibaba.ttl.TtlRunnable;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.api.DeadlineException;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The pool sees the user's task, and its own futures, through an agent's wrapper. */
class WrappedTaskTest {

    private static final String LAMBDA = "a lambda in " + WrappedTaskTest.class.getName();

    private final Semaphore release = new Semaphore(0);
    private final Probe probe = new Probe();

    @SuppressWarnings("UnnecessaryLambda") // The OpenTelemetry agent wraps only lambdas.
    private final Runnable lambda = () -> probe.look();

    private SluiceExecutor executor;
    private Pool pool;

    @AfterEach
    void close() {
        release.release();
        executor.close();
    }

    private void occupy(Kind kind) throws Throwable {
        executor = kind.create();
        pool = executor.asPool();
        CountDownLatch started = new CountDownLatch(1);
        inRequest(() -> executor.execute(() -> {
            started.countDown();
            release.acquireUninterruptibly();
        }));
        started.await();
    }

    private void drain() throws InterruptedException {
        release.release();
        assertTrue(pool.awaitIdle(20, SECONDS));
    }

    @ParameterizedTest
    @EnumSource
    void dumpsAndMessagesNameTheUsersTask(Kind kind) throws Throwable {
        occupy(kind);
        inRequest(() -> {
            executor.execute(lambda);
            String message = assertThrows(RejectedExecutionException.class, () -> executor.execute(lambda))
                    .getMessage();
            assertTrue(message.contains(lambda.getClass().getName()), message);
        });

        assertEquals(Map.of(LAMBDA, 1), pool.dump().queued());
        assertEquals(Map.of(LAMBDA, 1), pool.dump().busy().get(0).tasks());
    }

    @ParameterizedTest
    @EnumSource
    void cancelQueuedSeesTheUsersTask(Kind kind) throws Throwable {
        occupy(kind);
        Callable<String> callable = probe::look;
        List<Object> seen = new ArrayList<>();
        inRequest(() -> {
            executor.execute(lambda);
            assertEquals(1, pool.cancelQueued(seen::add));
            for (Object task : List.of(lambda, callable)) {
                Future<?> future = task == lambda ? executor.submit(lambda) : executor.submit(callable);
                assertEquals(1, pool.cancelQueued(seen::add));
                assertTrue(future.isCancelled());
            }
        });

        assertEquals(List.of(lambda, lambda, callable), seen);
    }

    @ParameterizedTest
    @EnumSource
    void removeAndShutdownNowGoByTheUsersTask(Kind kind) throws Throwable {
        occupy(kind);
        inRequest(() -> {
            executor.execute(lambda);
            assertTrue(executor.remove(lambda));
            executor.execute(lambda);
        });

        assertEquals(List.of(lambda), executor.shutdownNow());
    }

    @Test
    void wrapperThatTheUserMadeIsTheUsersTask() throws Throwable {
        occupy(Kind.EXECUTOR);
        Runnable own = TtlRunnable.get(probe);
        inRequest(() -> executor.execute(own));

        assertEquals(List.of(own), executor.shutdownNow());
    }

    @ParameterizedTest
    @EnumSource
    void discardedFutureIsCancelled(Kind kind) throws Throwable {
        occupy(kind);
        inRequest(() -> {
            Future<?> oldest = executor.submit(lambda);
            pool.reconfigure(settings -> settings.onReject(RejectHandler.discard()));
            assertTrue(executor.submit(lambda).isCancelled());
            pool.reconfigure(settings -> settings.onReject(RejectHandler.discardOldest()));
            assertFalse(executor.submit(lambda).isCancelled());
            assertTrue(oldest.isCancelled());
        });
    }

    @ParameterizedTest
    @EnumSource
    void poolsFutureIsWhatIsQueuedAndLeavesWhenCancelled(Kind kind) throws Throwable {
        occupy(kind);
        inRequest(() -> {
            Future<?> future = pool.submit(lambda);
            assertEquals(List.of(future), List.copyOf(executor.getQueue()));
            future.cancel(false);
        });

        assertEquals(List.of(), List.copyOf(executor.getQueue()));
        assertEquals(1, pool.stats().cancelled());
    }

    @ParameterizedTest
    @EnumSource
    void deadlinesEndFuturesAndAreCounted(Kind kind) throws Throwable {
        occupy(kind);
        Duration soon = Duration.ofMillis(1);
        inRequest(() -> assertMissesDeadline(pool.submitWithin(Deadlines.inQueue(soon), probe)));
        drain();
        inRequest(() -> assertMissesDeadline(
                pool.submitWithin(Deadlines.running(soon), () -> new CountDownLatch(1).await(20, SECONDS))));
        drain();

        await().until(() -> pool.stats().expired() == 1); // A deadline is counted just after it ends the future.
        assertEquals(1, pool.stats().failed());
    }

    private static void assertMissesDeadline(Future<?> future) {
        Throwable failure = assertThrows(ExecutionException.class, () -> future.get(20, SECONDS));
        assertInstanceOf(DeadlineException.class, failure.getCause());
    }

    @Test
    void hooksGetWhatWasSubmitted() throws Throwable {
        List<Runnable> seen = new CopyOnWriteArrayList<>();
        executor = new SluiceExecutor(1, 1, 0, SECONDS, SluiceQueue.unbounded()) {
            @Override
            protected void beforeExecute(Thread thread, Runnable task) {
                seen.add(task);
            }

            @Override
            protected void afterExecute(Runnable task, Throwable thrown) {
                seen.add(task);
            }
        };
        inRequest(() -> {
            executor.execute(probe);
            Future<?> future = executor.submit(lambda);
            executor.close();
            assertEquals(List.of(probe, probe, future, future), seen);
        });
    }
}

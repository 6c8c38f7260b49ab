package dev.sluice.tracing;

import static dev.sluice.tracing.Probe.NO_SPAN;
import static dev.sluice.tracing.Probe.inSpan;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.SluiceExecutor;
import dev.sluice.api.RejectHandler;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A task runs in the span that submitted it, under the real agent with its default settings. */
class TracingTest {

    private final Semaphore release = new Semaphore(0);
    private final Probe probe = new Probe();
    private SluiceExecutor pool;

    static Stream<Arguments> everyWay() {
        return Arrays.stream(Kind.values())
                .flatMap(kind -> Arrays.stream(Way.values())
                        .flatMap(way -> Stream.of(Arguments.of(kind, way, true), Arguments.of(kind, way, false))));
    }

    /** {@code tryExecute} never asks the handler. */
    static Stream<Arguments> everyWayToAHandler() {
        return everyWay().filter(arguments -> arguments.get()[1] != Way.TRY_EXECUTE);
    }

    @AfterEach
    void close() {
        release.release();
        pool.close();
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void eachTaskHasItsOwnSubmittersSpanAndLeavesNoneBehind(Kind kind, Way way, boolean asLambda) throws Throwable {
        pool = kind.create();
        Probe queued = new Probe();
        Probe untraced = new Probe();

        // The first starts the thread, and the others reach it through the queue.
        assertEquals(inSpan(() -> way.submit(pool, probe, asLambda)), probe.awaitSpan());
        assertEquals(inSpan(() -> way.submit(pool, queued, asLambda)), queued.awaitSpan());
        way.submit(pool, untraced, asLambda);
        assertEquals(NO_SPAN, untraced.awaitSpan());
        assertSame(probe.thread(), untraced.thread());
        assertNotSame(Thread.currentThread(), probe.thread());
    }

    @ParameterizedTest
    @MethodSource("everyWayToAHandler")
    void aTaskRunByItsCallerStaysInTheSpan(Kind kind, Way way, boolean asLambda) throws Throwable {
        saturate(kind, RejectHandler.callerRuns());

        assertEquals(inSpan(() -> way.submit(pool, probe, asLambda)), probe.awaitSpan());
        assertSame(Thread.currentThread(), probe.thread());
        assertEquals(NO_SPAN, Probe.currentSpan());
    }

    @ParameterizedTest
    @MethodSource("everyWayToAHandler")
    void aTaskWhoseSubmitterWasBlockedKeepsTheSpan(Kind kind, Way way, boolean asLambda) throws Throwable {
        saturate(kind, rejection -> {
            release.release();
            RejectHandler.block().onReject(rejection);
        });

        assertEquals(inSpan(() -> way.submit(pool, probe, asLambda)), probe.awaitSpan());
        assertNotSame(Thread.currentThread(), probe.thread());
    }

    @ParameterizedTest
    @EnumSource
    void aRejectedTaskThatIsTriedAgainHasTheLaterSpan(Kind kind) throws Throwable {
        saturate(kind, RejectHandler.abort());
        inSpan(() -> assertThrows(RejectedExecutionException.class, () -> pool.execute(probe)));

        assertARetryHasItsOwnSpan();
    }

    @ParameterizedTest
    @EnumSource
    void aDeclinedTaskThatIsTriedAgainHasTheLaterSpan(Kind kind) throws Throwable {
        saturate(kind, RejectHandler.abort());
        inSpan(() -> assertFalse(pool.asPool().tryExecute(probe)));

        assertARetryHasItsOwnSpan();
    }

    @ParameterizedTest
    @EnumSource
    void aQueuedFutureCanStillBeCancelledAndHandedBack(Kind kind) throws Throwable {
        pool = kind.create();
        occupy();
        inSpan(() -> {
            pool.submit(probe::look).cancel(false);
            pool.purge();
            assertEquals(0, pool.getQueue().size());
            pool.submit(probe::look);
        });

        assertInstanceOf(Future.class, pool.shutdownNow().get(0));
    }

    private void assertARetryHasItsOwnSpan() throws Throwable {
        release.release();
        assertTrue(pool.asPool().awaitIdle(20, SECONDS));
        assertEquals(inSpan(() -> pool.execute(probe)), probe.awaitSpan());
    }

    private void saturate(Kind kind, RejectHandler handler) throws InterruptedException {
        pool = kind.create();
        occupy();
        pool.execute(() -> {});
        pool.asPool().reconfigure(settings -> settings.onReject(handler));
    }

    private void occupy() throws InterruptedException {
        CountDownLatch started = new CountDownLatch(1);
        pool.execute(() -> {
            started.countDown();
            release.acquireUninterruptibly();
        });
        started.await();
    }
}

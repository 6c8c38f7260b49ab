package dev.sluice.tracing;

import static dev.sluice.tracing.Probe.NO_CONTEXT;
import static dev.sluice.tracing.Probe.inRequest;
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

/** A task runs in the context that submitted it, under the real agents with their default settings. */
class ContextTest {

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
    void eachTaskHasItsOwnSubmittersContextAndLeavesNoneBehind(Kind kind, Way way, boolean asLambda) throws Throwable {
        pool = kind.create();
        Probe queued = new Probe();
        Probe anonymous = new Probe();

        // The first starts the thread, and the others reach it through the queue.
        assertEquals(inRequest(() -> way.submit(pool, probe, asLambda)), probe.awaitContext());
        assertEquals(inRequest(() -> way.submit(pool, queued, asLambda)), queued.awaitContext());
        way.submit(pool, anonymous, asLambda);
        assertEquals(NO_CONTEXT, anonymous.awaitContext());
        assertSame(probe.thread(), anonymous.thread());
        assertNotSame(Thread.currentThread(), probe.thread());
    }

    @ParameterizedTest
    @MethodSource("everyWayToAHandler")
    void aTaskRunByItsCallerStaysInTheContext(Kind kind, Way way, boolean asLambda) throws Throwable {
        saturate(kind, RejectHandler.callerRuns());

        assertEquals(inRequest(() -> way.submit(pool, probe, asLambda)), probe.awaitContext());
        assertSame(Thread.currentThread(), probe.thread());
        assertEquals(NO_CONTEXT, Probe.currentContext());
    }

    @ParameterizedTest
    @MethodSource("everyWayToAHandler")
    void aTaskWhoseSubmitterWasBlockedKeepsTheContext(Kind kind, Way way, boolean asLambda) throws Throwable {
        saturate(kind, rejection -> {
            release.release();
            RejectHandler.block().onReject(rejection);
        });

        assertEquals(inRequest(() -> way.submit(pool, probe, asLambda)), probe.awaitContext());
        assertNotSame(Thread.currentThread(), probe.thread());
    }

    @ParameterizedTest
    @EnumSource
    void aRejectedTaskThatIsTriedAgainHasTheLaterContext(Kind kind) throws Throwable {
        saturate(kind, RejectHandler.abort());
        inRequest(() -> assertThrows(RejectedExecutionException.class, () -> pool.execute(probe)));

        assertARetryHasItsOwnContext();
    }

    @ParameterizedTest
    @EnumSource
    void aDeclinedTaskThatIsTriedAgainHasTheLaterContext(Kind kind) throws Throwable {
        saturate(kind, RejectHandler.abort());
        inRequest(() -> assertFalse(pool.asPool().tryExecute(probe)));

        assertARetryHasItsOwnContext();
    }

    @ParameterizedTest
    @EnumSource
    void aQueuedFutureCanStillBeCancelledAndHandedBack(Kind kind) throws Throwable {
        pool = kind.create();
        occupy();
        inRequest(() -> {
            pool.submit(probe::look).cancel(false);
            pool.purge();
            assertEquals(0, pool.getQueue().size());
            pool.submit(probe::look);
        });

        assertInstanceOf(Future.class, pool.shutdownNow().get(0));
    }

    private void assertARetryHasItsOwnContext() throws Throwable {
        release.release();
        assertTrue(pool.asPool().awaitIdle(20, SECONDS));
        assertEquals(inRequest(() -> pool.execute(probe)), probe.awaitContext());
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

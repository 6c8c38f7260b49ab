package dev.sluice.sizing;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.resultOf;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.api.Growth;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When threads start and when they retire. */
class SizingTest {

    private static final Duration KEEP_ALIVE = Duration.ofSeconds(60);

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ClockProbe clock = fixture.clock();

    private Sluice.Builder sized(int core, int max) {
        return Internals.builder("p", clock, 4).coreThreads(core).maxThreads(max);
    }

    private static List<Integer> threadsAndQueued(Pool pool) {
        return List.of(pool.stats().threads(), pool.stats().queued());
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#bounded")
    void queueFirstFillsTheQueueBeforeGrowingPastCore(QueueKind kind) {
        assertSteps(sized(1, 2).queue(kind.create(1)), List.of(1, 0), List.of(1, 1), List.of(2, 1));
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#bounded")
    void threadsFirstGrowsToMaxBeforeQueueing(QueueKind kind) {
        assertSteps(
                sized(1, 2).growth(Growth.THREADS_FIRST).queue(kind.create(1)),
                List.of(1, 0),
                List.of(2, 0),
                List.of(2, 1));
    }

    private void assertSteps(Sluice.Builder builder, List<?>... steps) {
        Pool pool = fixture.build(builder);
        Gate gate = fixture.gate();
        for (List<?> step : steps) {
            pool.execute(gate);
            assertEquals(step, threadsAndQueued(pool));
        }
        assertFalse(pool.tryExecute(gate));
    }

    @Test
    void threadsFirstPrefersAWorkerThatIsFree() throws Exception {
        Pool pool =
                fixture.build(Sluice.builder("p").coreThreads(4).maxThreads(8).growth(Growth.THREADS_FIRST));
        for (int i = 0; i < 5_000; i++) {
            pool.submit(NOTHING).get();
        }
        assertEquals(1, pool.stats().largestThreads());
    }

    @ParameterizedTest
    @CsvSource({"1,0", "1,1", "3,0", "2,5"})
    @Tag("slow")
    void aCallerThatHasAResultMayAlwaysSubmitAgain(int threads, int capacity) throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(threads).queueCapacity(capacity));
        Deque<Future<?>> unfinished = new ArrayDeque<>();
        for (int i = 0; i < 20_000; i++) {
            if (unfinished.size() == threads + capacity) {
                unfinished.remove().get();
            }
            unfinished.add(i % 2 == 0 ? pool.submit(NOTHING) : pool.runAsync(NOTHING));
        }
        assertEquals(0, pool.stats().rejected());
    }

    @Test
    void aSluiceExecutorDoesNotRejectACallerThatHasItsResultEither() throws Exception {
        SluiceExecutor executor = fixture.manage(new SluiceExecutor(1, 1, 0, SECONDS, new SluiceQueue<>(0)));
        for (int i = 0; i < 5_000; i++) {
            executor.submit(NOTHING).get();
        }
        assertEquals(5_000, executor.getCompletedTaskCount());
    }

    @Test
    void aListenerOfTheOnlyWorkersFutureMaySubmitAgain() throws Exception {
        Pool pool = fixture.build(sized(1, 1).queueCapacity(0));
        Gate gate = fixture.gate();

        CompletableFuture<String> second = pool.runAsync(gate).thenCompose(done -> pool.supplyAsync(() -> "second"));
        gate.open();

        assertEquals("second", second.get());
    }

    @ParameterizedTest
    @CsvSource({"THREADS_FIRST,0", "THREADS_FIRST,9", "QUEUE_FIRST,0"})
    void aCallbackThatWaitsForAnotherTaskGetsItAThread(Growth growth, int capacity) throws Exception {
        for (int round = 0; round < 200; round++) {
            Pool pool = fixture.build(sized(0, 2).growth(growth).queueCapacity(capacity));

            Future<String> outer = pool.runAsync(NOTHING)
                    .thenApply(done -> pool.supplyAsync(() -> "inner").join());

            assertEquals("inner", outer.get(PATIENCE.toSeconds(), SECONDS));
            pool.close();
        }
    }

    @Test
    void wakingWorkersAreRoomButNoMoreThanThat() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(4).queueCapacity(2));
        pool.prestartAllCoreThreads();
        for (int round = 0; round < 300; round++) {
            Gate gate = fixture.gate();
            assertEquals(
                    6, IntStream.range(0, 9).filter(i -> pool.tryExecute(gate)).count());
            assertTrue(pool.stats().queued() <= 2);
            gate.open();
            awaitIdle(pool);
        }
    }

    @ParameterizedTest
    @EnumSource
    @Tag("slow")
    void tasksThatNeedEachOtherGetTheirThreadsAfterCancellationsAndFailures(QueueKind kind) throws Exception {
        Pool pool = fixture.build(Sluice.builder("p")
                .coreThreads(1)
                .maxThreads(6)
                .keepAlive(Duration.ofNanos(50_000))
                .growth(Growth.THREADS_FIRST)
                .onReject(RejectHandler.block())
                .queue(kind.create(10)));
        for (int round = 0; round < 60; round++) {
            pool.submit(NOTHING).cancel(true);
            pool.submit(() -> {
                throw new IOException();
            });
            CyclicBarrier meeting = new CyclicBarrier(6);
            Callable<Integer> meet = () -> meeting.await(PATIENCE.toSeconds(), SECONDS);
            for (Future<Integer> future : pool.invokeAll(Collections.nCopies(6, meet))) {
                assertTrue(future.get() < 6);
            }
        }
    }

    @Test
    @Tag("slow")
    void aTrickleAfterASpikeLetsTheSurplusExpire() throws Exception {
        Pool pool = fixture.build(sized(2, 200).growth(Growth.THREADS_FIRST));
        fixture.occupy(pool, 200).open();
        clock.awaitParked(200);

        for (int tenth = 0; tenth <= 600; tenth += 20) {
            Thread worker = pool.submit(Thread::currentThread).get();
            // Until it has parked it is not the most recently idle worker, and the next task would wake another.
            eventually().until(() -> clock.isParked(worker));
            clock.advance(Duration.ofSeconds(2));
        }

        eventually().until(() -> pool.stats().threads() <= 4);
        assertEquals(200, pool.stats().largestThreads());
    }

    @Test
    void whenAllTimeOutAtOnceExactlyTheCoreStays() throws Exception {
        Pool pool = fixture.build(sized(3, 6).queueCapacity(0));
        fixture.occupy(pool, 6).open();
        clock.awaitParked(6);

        clock.advance(KEEP_ALIVE.minusNanos(1));
        clock.awaitParked(6);
        assertEquals(6, pool.stats().threads());
        clock.advance(Duration.ofNanos(1));

        eventually().until(() -> pool.stats().threads() <= 3 && clock.parkedWithTimeout() == 0);
        clock.awaitParked(3);
        assertEquals(3, pool.stats().threadsRetired());
    }

    @Test
    void aWorkerThatHasRetiredIsNotRoom() throws Exception {
        Pool pool = fixture.build(sized(0, 1).queueCapacity(0));
        pool.submit(NOTHING).get();
        clock.awaitParked(1);
        clock.advance(KEEP_ALIVE);
        eventually().until(() -> pool.stats().threads() == 0);

        fixture.occupy(pool, 1);

        assertFalse(pool.tryExecute(NOTHING));
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#buffering")
    void threadsFirstUsesAnIdleWorkerOnAnyQueue(QueueKind kind) throws Exception {
        Pool pool = fixture.build(
                Sluice.builder("p").threads(4).growth(Growth.THREADS_FIRST).queue(kind.create(9)));
        pool.prestartCoreThread();

        fixture.occupy(pool, 1);

        assertEquals(1, pool.stats().largestThreads());
    }

    @Test
    void aWorkerInAfterExecuteOrItsUncaughtHandlerIsNotCountedOn() throws Exception {
        Gate inHook = fixture.gate();
        SluiceExecutor hooked = fixture.manage(new SluiceExecutor(0, 9, 1, DAYS, new SluiceQueue<>(0)) {
            @Override
            protected void afterExecute(Runnable task, Throwable thrown) {
                inHook.run();
            }
        });
        Pool failing = fixture.build(sized(0, 9).queueCapacity(0).threadFactory(worker -> {
            Thread thread = new Thread(worker);
            thread.setUncaughtExceptionHandler((ignored, thrown) -> inHook.run());
            return thread;
        }));
        hooked.execute(NOTHING);
        failing.execute(() -> List.of().get(0));
        inHook.awaitArrivals(2);

        assertEquals(1, hooked.submit(() -> 1).get(PATIENCE.toSeconds(), SECONDS));
        assertEquals(1, failing.submit(() -> 1).get(PATIENCE.toSeconds(), SECONDS));
    }

    @Test
    void coreThreadsMayTimeOutAndComeBack() throws Exception {
        Pool pool = fixture.build(sized(2, 2).coreThreadsTimeOut(true));
        assertTrue(pool.prestartCoreThread());
        assertEquals(1, pool.prestartAllCoreThreads());
        assertFalse(pool.prestartCoreThread());
        clock.awaitParked(2);

        clock.advance(KEEP_ALIVE);

        eventually().until(() -> pool.stats().threads() == 0);
        assertEquals("p-3", pool.submit(() -> Thread.currentThread().getName()).get());
    }

    @ParameterizedTest
    @EnumSource
    @Tag("slow")
    void aTaskThatArrivesAsTheLastWorkerRetiresRuns(QueueKind kind) throws Exception {
        Pool pool = fixture.build(Sluice.builder("p")
                .coreThreads(0)
                .maxThreads(1)
                .keepAlive(Duration.ofNanos(1))
                .onReject(RejectHandler.block())
                .queue(kind.create(1)));
        for (int i = 0; i < 300; i++) {
            pool.submit(NOTHING).get(PATIENCE.toSeconds(), SECONDS);
        }
        assertEquals(1, pool.stats().largestThreads());
    }

    @Test
    @Tag("slow")
    void aTaskThatArrivesAsTheWorkerParksRuns() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1).spinning(false));
        for (int i = 0; i < 10_000; i++) {
            pool.submit(NOTHING).get(PATIENCE.toSeconds(), SECONDS);
        }
        assertEquals(10_000, pool.stats().completed());
    }

    @Test
    void anIdlePoolParksWithNoTimerAndAPlainTaskReadsNoClock() throws Exception {
        Pool pool = fixture.build(sized(2, 2).keepAlive(Duration.ZERO));
        fixture.occupy(pool, 2).open();
        for (int i = 0; i < 1_000; i++) {
            pool.execute(NOTHING);
        }

        eventually().until(() -> pool.stats().completed() == 1_002);
        clock.awaitParked(2);
        assertEquals(0, clock.parkedWithTimeout());
        assertEquals(0, clock.reads());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void spinningCanBeSwitchedOff(boolean spinning) throws Exception {
        clock.allowSpins();
        Pool pool = fixture.build(sized(1, 1).spinning(spinning));
        for (int i = 0; i < 100_000 && clock.reads() == 0 && (spinning || i < 3_000); i++) {
            pool.submit(NOTHING).get();
        }

        assertEquals(spinning, clock.reads() > 0);
    }

    @Test
    void aHugeKeepAliveDoesNotOverflow() throws Exception {
        Pool pool = fixture.build(sized(0, 1).keepAlive(ChronoUnit.FOREVER.getDuration()));
        pool.submit(NOTHING).get();
        clock.awaitParked(1);

        clock.advance(Duration.ofDays(36_500));

        assertEquals("p-1", pool.submit(() -> Thread.currentThread().getName()).get());
        assertEquals(Long.MAX_VALUE, ((ThreadPoolExecutor) pool).getKeepAliveTime(NANOSECONDS));
    }

    @Test
    void poolWithNoThreadToSpareWakesItsWorkersInTurn() throws Exception {
        Pool pool = fixture.pool(builder -> builder.threads(3));
        fixture.occupy(pool, 3).open();

        Set<Thread> used = new HashSet<>();
        for (int i = 0; i < 3; i++) {
            fixture.clock().awaitParked(3);
            used.add(resultOf(pool.submit(Thread::currentThread)));
        }
        assertEquals(3, used.size());
    }
}

package dev.sluice.deadlines;

import static dev.sluice.api.DeadlineException.Kind.RUN;
import static dev.sluice.support.Fixture.HOUR;
import static dev.sluice.support.Fixture.MINUTE;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.assertPassed;
import static dev.sluice.support.Fixture.assertTerminates;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.failureOf;
import static dev.sluice.support.Fixture.inBackground;
import static dev.sluice.support.Fixture.resultOf;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.DeadlineException;
import dev.sluice.api.Deadlines;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.ScheduledPool;
import dev.sluice.api.TaskGroup;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import dev.sluice.support.RecordingThreads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The limit on running time. */
@SuppressWarnings("FutureReturnValueIgnored")
class RunDeadlineTest {

    private static final Deadlines LIMIT = Deadlines.running(MINUTE);

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ClockProbe clock = fixture.clock();
    private final RecordingThreads threads = fixture.threads();

    @SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
    enum Way {
        SUBMIT(ScheduledPool::submit),
        RUN_ASYNC(ScheduledPool::runAsync),
        INVOKE_ALL((pool, task) -> inBackground(
                () -> pool.invokeAll(List.of(Executors.callable(task))).get(0).get())),
        LANE((pool, task) -> pool.lane("lane", settings -> {}).submit(task)),
        KEY((pool, task) -> pool.keyed("keys", settings -> {}).submit("a", Executors.callable(task))),
        COMPLETIONS(
                (pool, task) -> pool.completions(1, NOTHING).post(Executors.callable(task), (result, thrown) -> {})),
        DELAYED((pool, task) -> pool.schedule(task, ZERO)),
        PERIODIC((pool, task) -> pool.scheduleAtFixedRate(task, ZERO, HOUR));

        final BiFunction<ScheduledPool, Runnable, Future<?>> submit;

        Way(BiFunction<ScheduledPool, Runnable, Future<?>> submit) {
            this.submit = submit;
        }
    }

    private final Gate gate = fixture.gate();
    private final Semaphore release = new Semaphore(0);

    /** Outlasts an interrupt, and leaves the flag set. */
    private final Runnable uninterruptible = release::acquireUninterruptibly;

    @AfterEach
    void releaseUninterruptibleTasks() {
        release.release(100);
    }

    private ScheduledPool limited() {
        return fixture.scheduled(builder -> builder.deadlines(LIMIT));
    }

    private void overrunAtGate() throws InterruptedException {
        gate.awaitArrivals(1);
        clock.advance(MINUTE);
    }

    private void overrunDespiteInterrupt() {
        eventually().until(release::hasQueuedThreads);
        clock.advance(MINUTE);
    }

    @ParameterizedTest
    @EnumSource(Way.class)
    void taskIsInterruptedFailedAndCountedOnce(Way way) throws Exception {
        ScheduledPool pool = limited();
        List<Object> heard = new CopyOnWriteArrayList<>();
        pool.addListener(new PoolListener() {
            @Override
            public void taskFailed(Object task, Throwable failure) {
                heard.add(failure);
            }
        });
        Future<?> future = way.submit.apply(pool, gate);
        overrunAtGate();
        Throwable cause = Throwables.getRootCause(failureOf(future));
        awaitIdle(pool);

        assertEquals(RUN, assertInstanceOf(DeadlineException.class, cause).kind());
        assertMentions(cause, "run deadline of PT1M");
        assertEquals(1, gate.interrupts());
        assertEquals(List.of(cause), heard);
        assertEquals(
                List.of(1L, 1L), List.of(pool.stats().failed(), pool.stats().submitted()));
    }

    @ParameterizedTest
    @EnumSource(QueueKind.class)
    void futureFailsAtOnceAndTheSuccessorIsNotInterrupted(QueueKind kind) throws Exception {
        Pool pool = fixture.pool(builder -> builder.queue(kind.create(1, clock)).onReject(RejectHandler.block()));
        Future<?> overrun = pool.submitWithin(LIMIT, Executors.callable(uninterruptible));
        overrunDespiteInterrupt();

        assertPassed(RUN, overrun);
        assertEquals(1, pool.stats().active());
        Future<Future<Boolean>> successor = inBackground(() -> pool.submit(Thread::interrupted));
        release.release();
        assertFalse(resultOf(resultOf(successor)));
    }

    @Test
    void deadlineOfATaskThatFinishedNeverReachesItsSuccessor() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        assertEquals(1, resultOf(pool.supplyWithin(LIMIT, () -> 1)));
        Future<?> successor = pool.submit(gate);
        overrunAtGate();
        fixture.advanceUntilExit("p-deadlines");
        gate.open();

        resultOf(successor);
        assertEquals(0, gate.interrupts());
    }

    @Test
    void timeInTheQueueDoesNotCount() throws Exception {
        Pool pool = limited();
        pool.pause();
        Future<?> future = pool.submit(gate);
        clock.advance(HOUR);
        pool.resume();
        gate.awaitArrivals(1);
        eventually().until(() -> clock.lastPark("p-deadlines").minusNanos(1).toSeconds() == 59);

        assertFalse(future.isDone());
        clock.advance(MINUTE);
        assertPassed(RUN, future);
    }

    @Test
    void plainRunnableIsInterruptedAndReportedAsUncaught() throws Exception {
        Pool pool = limited();
        pool.execute(gate);
        overrunAtGate();
        awaitIdle(pool);

        assertEquals(
                List.of(1L, 1L), List.of((long) gate.interrupts(), pool.stats().failed()));
        assertEquals(1, threads.uncaught.size());
        assertInstanceOf(DeadlineException.class, threads.uncaught.get(0).getCause());
    }

    @Test
    void plainRunnableKeepsItsOwnFailureAndItsIdentity() throws Exception {
        Pool pool = limited();
        RuntimeException failure = new IllegalStateException();
        pool.execute(() -> {
            throw failure;
        });
        fixture.occupy(pool, 1);
        pool.execute(NOTHING);

        assertEquals(List.of(failure), threads.uncaught);
        assertEquals(List.of(NOTHING), pool.shutdownNow());
    }

    @Test
    void foreignFutureGetsWhatItsInterruptedTaskReturns() throws Exception {
        Future<Integer> foreign = CompletableFuture.supplyAsync(
                () -> {
                    gate.run();
                    return gate.interrupts();
                },
                limited());
        overrunAtGate();

        assertEquals(1, resultOf(foreign));
    }

    @Test
    void callerThatRunsATaskIsInterruptedOnlyInsideIt() throws Exception {
        Pool pool = fixture.pool(builder -> builder.queueCapacity(0).onReject(RejectHandler.callerRuns()));
        fixture.occupy(pool, 1);
        Future<Boolean> flagAfterwards = inBackground(() -> {
            Future<?> future = pool.submitWithin(LIMIT, Executors.callable(() -> {
                gate.run();
                Thread.currentThread().interrupt();
            }));
            boolean flag = Thread.interrupted();
            assertPassed(RUN, future);
            return flag;
        });
        overrunAtGate();

        assertFalse(resultOf(flagAfterwards));
        assertEquals(1, pool.stats().failed());
    }

    @Test
    void keyWaitsUntilItsOverrunTaskHasExited() throws Exception {
        Pool pool = fixture.pool(builder -> builder.threads(2).deadlines(LIMIT));
        KeyedExecutor<String> keys = pool.keyed("keys", settings -> {});
        Future<?> overrun = keys.submit("a", Executors.callable(uninterruptible));
        Future<Boolean> next = keys.submit("a", Thread::interrupted);
        overrunDespiteInterrupt();
        assertPassed(RUN, overrun);
        resultOf(keys.submit("b", () -> 1));

        assertFalse(next.isDone());
        release.release();
        assertFalse(resultOf(next));
    }

    @Test
    void overrunFailsAGroup() throws Exception {
        TaskGroup group = limited().group(2);
        group.fork(gate::run);
        overrunAtGate();

        assertInstanceOf(
                DeadlineException.class,
                assertThrows(ExecutionException.class, group::join).getCause());
    }

    @Test
    void eachRunOfAPeriodicTaskHasItsOwnLimit() throws Exception {
        ScheduledPool pool = limited();
        Future<?> task = pool.scheduleAtFixedRate(gate, ZERO, MINUTE, AfterFailure.CONTINUE);
        overrunAtGate();
        overrunAtGate();
        gate.awaitArrivals(1);

        assertEquals(
                List.of(2L, 2L), List.of((long) gate.interrupts(), pool.stats().failed()));
        assertFalse(task.isDone());
    }

    @Test
    void deadlineStillAppliesWhileThePoolDrains() throws Exception {
        Pool pool = limited();
        Future<?> future = pool.submit(gate);
        pool.shutdown();
        overrunAtGate();

        assertPassed(RUN, future);
        assertTerminates(pool);
        assertEquals(List.of(), threads.alive());
    }

    @Test
    void limitHoldsForATaskThatWasCancelledWithoutAnInterrupt() throws Exception {
        Pool pool = limited();
        Future<?> future = pool.submit(gate);
        gate.awaitArrivals(1);
        future.cancel(false);
        assertEquals(0, gate.interrupts());
        clock.advance(HOUR);

        awaitIdle(pool);
        assertTrue(future.isCancelled());
        assertEquals(
                List.of(1L, 1L), List.of((long) gate.interrupts(), pool.stats().cancelled()));
    }

    @Test
    void callerKeepsAnInterruptThatItHadBeforeItsTaskOverran() throws Exception {
        CompletableFuture<Boolean> overran = new CompletableFuture<>();
        Pool pool = fixture.pool(builder -> builder.queueCapacity(0).onReject(RejectHandler.callerRuns()));
        fixture.occupy(pool, 1);
        Future<Boolean> kept = inBackground(() -> {
            Thread.currentThread().interrupt();
            pool.submitWithin(Deadlines.running(MINUTE), () -> {
                clock.advance(HOUR);
                return overran.join();
            });
            return Thread.interrupted();
        });
        eventually().until(() -> threads.alive("p-deadlines") == 1);
        fixture.advanceUntilExit("p-deadlines"); // It stays until the limit has passed.
        overran.complete(true);

        assertTrue(resultOf(kept));
        assertEquals(1, pool.stats().failed());
    }

    @Test
    void limitHoldsForACallerThatOutlastsThePool() throws Exception {
        Pool pool = fixture.pool(builder -> builder.queueCapacity(0).onReject(RejectHandler.callerRuns()));
        Gate worker = fixture.occupy(pool, 1);
        Future<Future<?>> caller =
                inBackground(() -> pool.submitWithin(Deadlines.running(MINUTE), Executors.callable(gate)));
        gate.awaitArrivals(1);
        worker.open();
        pool.shutdown();
        assertTerminates(pool);
        clock.advance(HOUR);

        assertPassed(RUN, resultOf(caller));
    }

    @Test
    void seriesFailsAtItsLimitThoughTheRunNeverExits() throws Exception {
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        CountDownLatch started = new CountDownLatch(1);
        ScheduledPool pool = fixture.scheduled(builder -> builder.deadlines(Deadlines.running(MINUTE)));
        Future<?> series = pool.scheduleAtFixedRate(
                () -> {
                    started.countDown();
                    release.join();
                },
                Duration.ZERO,
                HOUR);
        started.await();
        clock.advance(HOUR);

        try {
            assertPassed(RUN, series);
        } finally {
            release.complete(true);
        }
    }

    @Test
    void aCallbackMayWaitForAnotherTaskToOverrun() throws Exception {
        Pool pool = fixture.pool(builder -> builder.threads(2).deadlines(Deadlines.running(MINUTE)));
        Supplier<String> hangs = () -> {
            gate.run();
            return "done";
        };
        Future<String> fallback = pool.supplyAsync(hangs)
                .exceptionally(overran -> pool.supplyAsync(hangs).join());
        for (int task = 0; task < 2; task++) {
            gate.awaitArrivals(1);
            clock.advance(HOUR);
        }

        assertPassed(RUN, fallback);
    }

    @Test
    void taskFailsUnrunIfNoThreadCanWatchIt() throws Exception {
        Pool pool = limited();
        pool.prestartCoreThread();
        threads.setOutOfThreads(true);

        assertSame(threads.noThread, failureOf(pool.submit(gate)));
    }

    @Test
    void limitsAreCheckedValues() {
        assertMentions(
                assertThrows(IllegalArgumentException.class, () -> Deadlines.inQueue(ZERO)),
                "queue deadline is PT0S",
                "must be positive");
        assertMentions(assertThrows(NullPointerException.class, () -> Deadlines.running(null)), "run deadline is null");
        assertEquals(LIMIT.withQueue(HOUR), LIMIT.orElse(Deadlines.inQueue(HOUR).withRun(HOUR)));
        assertNotEquals(LIMIT, Deadlines.inQueue(MINUTE));
        assertTrue(Deadlines.none().orElse(Deadlines.none()).isNone());
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 60, 600})
    void eachTaskOfABusyWorkerHasItsOwnLimit(int seconds) throws Exception {
        Duration limit = Duration.ofSeconds(seconds);
        Pool pool = fixture.pool(builder -> builder.deadlines(LIMIT));
        Gate first = fixture.occupy(pool, 1);
        Gate second = fixture.gate();
        Future<?> next = pool.submitWithin(Deadlines.running(limit), Executors.callable(second));
        clock.advance(MINUTE.minusSeconds(30));
        first.open();
        second.awaitArrivals(1);

        clock.advance(limit.minusNanos(1));
        eventually().until(() -> clock.lastPark("p-deadlines").equals(Duration.ofNanos(1)));
        assertFalse(next.isDone());
        clock.advance(Duration.ofNanos(1));
        assertPassed(RUN, next);
    }

    @Test
    void idleWorkerKeepsNoAlarm() throws Exception {
        Pool pool = fixture.pool(builder -> builder.deadlines(Deadlines.running(Duration.ofDays(36_500))));
        pool.execute(NOTHING);
        resultOf(pool.submit(NOTHING));

        fixture.advanceUntilExit("p-deadlines");
        assertEquals(1, threads.alive().size());
    }

    @Test
    void timeInAListenerDoesNotCountAgainstTheLimit() throws Exception {
        Pool pool = fixture.pool(builder -> builder.deadlines(LIMIT));
        pool.addListener(new PoolListener() {
            @Override
            public void taskStarted(Object task, long waitedNanos) {
                clock.advance(MINUTE.minusSeconds(1));
            }
        });
        Gate gate = fixture.gate();
        Future<?> future = pool.submit(gate);
        gate.awaitArrivals(1);
        clock.advance(MINUTE.minusNanos(1));

        eventually().until(() -> clock.lastPark("p-deadlines").equals(Duration.ofNanos(1)));
        assertFalse(future.isDone());
    }

    @Test
    void limitThatNeverPassesStartsNoThread() throws Exception {
        Pool pool = fixture.pool(builder -> builder.deadlines(Deadlines.running(Duration.ofMillis(Long.MAX_VALUE))));
        resultOf(pool.submit(NOTHING));

        assertEquals(1, threads.threads.size());
    }
}

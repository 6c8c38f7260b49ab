package dev.sluice.adaptive;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.resultOf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.Priority;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.RejectReason;
import dev.sluice.api.ScheduledPool;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.Waiting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** That pools and lanes enforce the bound that {@code maxWait} sets. {@code WaitBoundTest} tests which that is. */
class MaxWaitTest {

    private static final Duration MAX_WAIT = Duration.ofMillis(100);

    @RegisterExtension
    final Fixture test = new Fixture();

    private Pool pool;
    private Gate gate;

    /** A pool or a lane whose only task has run for so long that no other could start in time. */
    private Lane stuck(boolean onLane) throws InterruptedException {
        pool = test.pool(builder -> builder.maxWait(onLane ? null : MAX_WAIT));
        Lane lane = onLane ? pool.lane("lane", settings -> settings.maxWait(MAX_WAIT)) : pool;
        gate = test.occupy(lane, 1);
        advanceUntilRejecting(lane);
        return lane;
    }

    private void advanceUntilRejecting(Lane lane) {
        eventually().until(() -> {
            lane.cancelQueued(task -> true);
            test.clock().advance(Duration.ofMillis(20));
            return !lane.tryExecute(NOTHING);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void plainTaskThatWouldWaitTooLongIsRejectedAsOverloaded(boolean onLane) throws InterruptedException {
        Lane lane = stuck(onLane);
        assertMentions(
                assertThrows(RejectedExecutionException.class, () -> lane.execute(NOTHING)),
                "it is overloaded, under maxWait PT0.1S");
        assertEquals(2, lane.stats().rejections(RejectReason.OVERLOADED));
        assertEquals(0, lane.stats().rejections(RejectReason.FULL));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void stockHandlersActAsWhenItIsFull(boolean onLane) throws InterruptedException {
        Lane lane = stuck(onLane);
        lane.reconfigure(settings -> settings.onReject(RejectHandler.callerRuns()));
        AtomicReference<Thread> ranOn = new AtomicReference<>();
        lane.execute(() -> ranOn.set(Thread.currentThread()));
        assertEquals(Thread.currentThread(), ranOn.get());

        lane.reconfigure(settings -> settings.onReject(RejectHandler.discard()));
        assertTrue(lane.submit(NOTHING).isCancelled());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void blockedSubmitterGoesOnWhenTheWorkerIsFree(boolean onLane) throws Exception {
        Lane lane = stuck(onLane);
        lane.reconfigure(settings -> settings.onReject(RejectHandler.block()));
        Waiting submitter = Waiting.in(() -> lane.execute(NOTHING));
        gate.open();
        resultOf(submitter.result());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void turningItOffRestoresTheCapacityAndWakesSubmitters(boolean onLane) throws Exception {
        Lane lane = stuck(onLane);
        lane.reconfigure(settings -> settings.onReject(RejectHandler.block()).queueCapacity(3));
        Waiting submitter = Waiting.in(() -> lane.execute(NOTHING));
        lane.reconfigure(settings -> settings.maxWait(null));
        resultOf(submitter.result());
        assertTrue(lane.tryExecute(NOTHING));
        assertTrue(lane.tryExecute(NOTHING));
        assertFalse(lane.tryExecute(NOTHING));
        assertEquals(1, lane.stats().rejections(RejectReason.FULL));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void freeWorkerAlwaysGetsATask(boolean onLane) throws Exception {
        Lane lane = stuck(onLane);
        gate.open();
        awaitIdle(pool);
        assertEquals(1, resultOf(lane.submit(() -> 1)));
    }

    @Test
    void lowerPrioritiesAreRejectedWhileAHigherOneIsOverloaded() throws InterruptedException {
        pool = test.pool(builder -> builder.priorities().maxWait(MAX_WAIT));
        gate = test.occupy(pool, 1);
        advanceUntilRejecting(pool);
        Lane low = pool.priority(Priority.LOW);
        eventually().until(() -> {
            pool.tryExecute(NOTHING);
            low.cancelQueued(task -> true);
            test.clock().advance(Duration.ofMillis(20));
            return !low.tryExecute(NOTHING);
        });
        assertEquals(1, low.stats().rejections(RejectReason.OVERLOADED));
        assertTrue(pool.priority(Priority.HIGH).tryExecute(NOTHING));

        gate.open();
        eventually().until(() -> {
            test.clock().advance(Duration.ofMillis(20));
            return low.tryExecute(NOTHING);
        });
    }

    @Test
    void priorityThatHasEndedHoldsUpNoOther() throws InterruptedException {
        pool = test.pool(builder -> builder.priorities().maxWait(MAX_WAIT));
        Lane high = pool.priority(Priority.HIGH);
        test.occupy(high, 1);
        eventually().until(() -> {
            high.tryExecute(NOTHING);
            pool.priority(Priority.NORMAL).cancelQueued(task -> true);
            test.clock().advance(Duration.ofMillis(20));
            return !pool.tryExecute(NOTHING);
        });
        high.shutdownNow();
        eventually().until(high::isTerminated);
        assertTrue(pool.tryExecute(NOTHING));
    }

    @Test
    void laneUnderOverloadKeepsAllOfItsThreads() throws InterruptedException {
        pool = test.pool(builder -> builder.threads(3));
        Lane lane = pool.lane("lane", settings -> settings.maxWait(MAX_WAIT));
        test.occupy(lane, 1);
        Gate two = test.occupy(lane, 2);
        advanceUntilRejecting(lane);
        two.open();
        eventually().until(() -> lane.stats().active() == 1);
        long parks = test.clock().parks();
        eventually()
                .until(
                        () -> { // A sample finds two threads free, just after a rejection.
                            test.clock().advance(Duration.ofMillis(20));
                            return test.clock().parks() > parks + 3;
                        });
        test.occupy(lane, 2);
    }

    @Test
    void laneThatGetsNoThreadIsBoundedToo() throws InterruptedException {
        pool = test.pool(builder -> builder);
        Lane lane = pool.lane("lane", settings -> settings.maxWait(MAX_WAIT));
        test.occupy(pool, 1);
        eventually().until(() -> {
            test.clock().advance(Duration.ofMillis(20));
            return !lane.tryExecute(NOTHING);
        });
        assertEquals(1, lane.stats().rejections(RejectReason.OVERLOADED));
    }

    @Test
    void discardOldestEvictsNothingIfThatWouldMakeNoRoom() throws InterruptedException {
        pool = test.pool(builder -> builder.maxWait(MAX_WAIT).onReject(RejectHandler.discardOldest()));
        test.occupy(pool, 1);
        Future<?> queued = pool.submit(NOTHING);
        eventually().until(() -> {
            test.clock().advance(Duration.ofMillis(20));
            return ((ThreadPoolExecutor) pool).getQueue().remainingCapacity() == 0
                    && Internals.core(pool).context().regulator().letsNoneWait(pool.config());
        });
        assertThrows(RejectedExecutionException.class, () -> pool.execute(NOTHING));
        assertFalse(queued.isDone());
    }

    @Test
    void changingItKeepsWhatHasBeenLearned() throws InterruptedException {
        Lane lane = stuck(false);
        lane.reconfigure(settings -> settings.maxWait(MAX_WAIT.dividedBy(2)));
        assertFalse(lane.tryExecute(NOTHING));
        lane.reconfigure(settings -> settings.maxWait(Duration.ofDays(1)));
        assertTrue(lane.tryExecute(NOTHING));
    }

    @Test
    void lanesAndTimersDoNotInheritIt() throws InterruptedException {
        ScheduledPool timers = test.scheduled(builder -> builder.maxWait(MAX_WAIT));
        Lane lane = timers.lane("lane", settings -> {});
        test.occupy(timers, 1);
        advanceUntilRejecting(timers);
        for (int i = 0; i < 10; i++) {
            assertTrue(lane.tryExecute(NOTHING));
            timers.schedule(NOTHING, 0, TimeUnit.SECONDS);
        }
    }

    @Test
    void needsTheBuiltInQueueAndAPositiveTime() {
        Sluice.Builder builder = Sluice.builder("p").queue(new LinkedBlockingQueue<>());
        assertMentions(
                assertThrows(IllegalArgumentException.class, builder.maxWait(MAX_WAIT)::build),
                "maxWait is PT0.1S",
                "built-in queue");
        Pool plain = test.build(builder.maxWait(null));
        assertThrows(IllegalArgumentException.class, () -> plain.reconfigure(settings -> settings.maxWait(MAX_WAIT)));
        assertMentions(
                assertThrows(IllegalArgumentException.class, () -> builder.maxWait(Duration.ZERO)),
                "maxWait is PT0S, but must be positive");
    }

    @Test
    void laneOfStagesKeepsItsWholeLimitOnAPoolOfOneThread() {
        pool = test.pool(builder -> builder);
        Lane lane = pool.lane("lane", settings -> settings.threads(20).maxWait(MAX_WAIT));
        List<Future<?>> calls = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            calls.add(lane.composeAsync(CompletableFuture::new));
        }
        eventually().until(() -> lane.stats().active() == 20);
        for (int i = 0; i < 20; i++) { // So slow that no task may wait.
            advanceUntilRejecting(lane);
            test.clock().advance(Duration.ofMillis(40));
        }

        calls.subList(0, 10).forEach(call -> call.cancel(true));

        assertTrue(lane.tryExecute(NOTHING));
    }
}

package dev.sluice.keys;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.DeadlineException;
import dev.sluice.api.Deadlines;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The methods that a keyed executor has in common with a lane. */
@Timeout(60)
class KeyedSubmitTest {

    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Deadlines IN_QUEUE = Deadlines.inQueue(SECOND);

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ClockProbe clock = new ClockProbe();
    private final Pool pool = fixture.build(Internals.builder("p", clock, 32).threads(2));
    private final List<Integer> ran = new CopyOnWriteArrayList<>();

    private KeyedExecutor<String> keyed(AfterFailure afterFailure) {
        return pool.keyed("k", keys -> keys.afterFailure(afterFailure));
    }

    private Gate hold(KeyedExecutor<String> keyed) throws InterruptedException {
        return fixture.occupy(task -> keyed.execute("a", task), 1);
    }

    private void note(int number) {
        ran.add(number);
    }

    private static void assertPassed(DeadlineException.Kind kind, Future<?> future) {
        Throwable cause = assertThrows(ExecutionException.class, future::get).getCause();
        assertEquals(kind, assertInstanceOf(DeadlineException.class, cause).kind());
    }

    @Test
    void everyWayToSubmitKeepsTheKeysOrder() throws Exception {
        KeyedExecutor<String> keyed = keyed(AfterFailure.CONTINUE);
        Gate gate = hold(keyed);
        Future<?> runnable = keyed.submit("a", () -> note(1));
        Future<String> withResult = keyed.submit("a", () -> note(2), "result");
        Future<?> async = keyed.runAsync("a", () -> note(3));
        Future<Boolean> within = keyed.submitWithin("a", IN_QUEUE, () -> ran.add(4));
        Future<Boolean> supplied = keyed.supplyWithin("a", IN_QUEUE, () -> ran.add(5));

        assertEquals(List.of(), keyed.submit("b", () -> List.copyOf(ran)).get());
        gate.open();

        assertNull(runnable.get());
        assertEquals("result", withResult.get());
        assertNull(async.get());
        assertTrue(within.get() && supplied.get());
        assertEquals(List.of(1, 2, 3, 4, 5), ran);
    }

    @Test
    void aLambdaOrMethodReferenceThatHasAValueIsACallable() throws Exception {
        KeyedExecutor<String> keyed = keyed(AfterFailure.CONTINUE);

        assertEquals(true, keyed.submit("a", () -> ran.add(1)).get());
        assertEquals(1, keyed.submit("a", ran::size).get());
        assertNull(keyed.submit("a", ran::clear).get());
    }

    @ParameterizedTest
    @EnumSource(AfterFailure.class)
    void aTaskThatExpiresLeavesItsKeyGoingOn(AfterFailure afterFailure) throws Exception {
        KeyedExecutor<String> keyed = keyed(afterFailure);
        Gate gate = hold(keyed);
        keyed.execute("a", () -> note(1));
        Future<?> submitted = keyed.submitWithin("a", IN_QUEUE, () -> ran.add(2));
        Future<?> supplied = keyed.supplyWithin("a", IN_QUEUE, () -> ran.add(3));
        Future<?> last = keyed.submit("a", () -> note(4));

        clock.advance(SECOND.multipliedBy(2));

        assertPassed(DeadlineException.Kind.QUEUE, submitted);
        assertPassed(DeadlineException.Kind.QUEUE, supplied);
        eventually().until(() -> keyed.pending() == 3);
        assertEquals(Set.of(), keyed.haltedKeys());
        gate.open();
        last.get();
        assertEquals(List.of(1, 4), ran);
        assertEquals(2, keyed.stats().expired());
    }

    @Test
    void aRunLimitHaltsTheKeyAndItsWaitingTasksStillExpire() throws Exception {
        KeyedExecutor<String> keyed = keyed(AfterFailure.HALT);
        Gate gate = fixture.gate();
        Future<?> overruns = keyed.submitWithin("a", Deadlines.running(SECOND), Executors.callable(gate));
        gate.awaitArrivals(1);
        clock.advance(SECOND.multipliedBy(2));
        assertPassed(DeadlineException.Kind.RUN, overruns);
        Future<?> expires = keyed.submitWithin("a", IN_QUEUE, () -> ran.add(1));
        Future<?> last = keyed.submit("a", () -> note(2));

        clock.advance(SECOND.multipliedBy(2));

        assertPassed(DeadlineException.Kind.QUEUE, expires);
        awaitIdle(pool);
        assertEquals(List.of(Set.of("a"), List.of()), List.of(keyed.haltedKeys(), ran));
        keyed.resume("a");
        last.get();
        assertEquals(List.of(2), ran);
    }

    @Test
    void ownDeadlinesTakeOnlyTheRunLimitFromThePool() throws Exception {
        pool.reconfigure(settings -> settings.deadlines(IN_QUEUE.withRun(SECOND)));
        KeyedExecutor<String> keyed = keyed(AfterFailure.CONTINUE);
        Gate gate = fixture.gate();
        Future<?> first = keyed.submitWithin("a", IN_QUEUE, Executors.callable(gate));
        gate.awaitArrivals(1);
        Future<Integer> behind = keyed.submitWithin("a", Deadlines.running(SECOND), () -> 1);

        clock.advance(SECOND.multipliedBy(2));

        assertPassed(DeadlineException.Kind.RUN, first);
        assertEquals(1, behind.get());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, Integer.MAX_VALUE})
    void aQueueLimitEndsTheWaitForRoom(int perKey) throws Exception {
        KeyedExecutor<String> keyed =
                pool.keyed("k", keys -> keys.capacity(1).capacityPerKey(perKey).onReject(RejectHandler.block()));
        hold(keyed);
        Future<Future<Integer>> submit = inBackground(() -> keyed.submitWithin("a", IN_QUEUE, () -> 1));
        eventually().until(() -> clock.parkedWithTimeout() == 1);

        clock.advance(SECOND.multipliedBy(2));

        assertPassed(DeadlineException.Kind.QUEUE, submit.get());
        assertEquals(List.of(1L, 1L), List.of(keyed.pending(), keyed.stats().expired()));
    }

    @Test
    void cancelQueuedTakesOnlyThisExecutorsTasksThatMatch() throws Exception {
        KeyedExecutor<String> keyed = keyed(AfterFailure.CONTINUE);
        Runnable unwanted = () -> note(0);
        pool.pause();
        keyed.execute("a", () -> note(1));
        List<Future<?>> cancelled = List.of(keyed.submit("a", unwanted), keyed.runAsync("b", unwanted));
        keyed.execute("a", () -> note(2));
        pool.execute(NOTHING);

        assertEquals(2, keyed.cancelQueued(task -> task == unwanted || task == NOTHING));
        pool.resume();
        awaitIdle(pool);

        assertTrue(cancelled.stream().allMatch(Future::isCancelled));
        assertEquals(List.of(1, 2), ran);
        assertEquals(2, keyed.stats().cancelled());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itIsShutDownAtOnceAndTerminatedAfterItsLastTask(boolean byPool) throws Exception {
        KeyedExecutor<String> keyed = keyed(AfterFailure.CONTINUE);
        Gate gate = hold(keyed);
        assertFalse(keyed.isShutdown());

        if (byPool) {
            pool.shutdown();
        } else {
            keyed.shutdown();
        }

        assertTrue(keyed.isShutdown());
        assertFalse(keyed.isTerminated() || keyed.awaitTermination(Duration.ZERO));
        gate.open();
        assertTrue(keyed.awaitTermination(ChronoUnit.FOREVER.getDuration()));
        assertTrue(keyed.isTerminated());
    }

    @Test
    void nullArgumentsAreNamedAndNothingIsSubmitted() {
        KeyedExecutor<String> keyed = keyed(AfterFailure.CONTINUE);
        Class<NullPointerException> npe = NullPointerException.class;

        assertMentions(assertThrows(npe, () -> keyed.submitWithin("a", null, () -> 1)), "deadlines is null");
        assertMentions(assertThrows(npe, () -> keyed.supplyWithin("a", null, () -> 1)), "deadlines is null");
        assertMentions(assertThrows(npe, () -> keyed.runAsync(null, NOTHING)), "key is null");
        assertMentions(assertThrows(npe, () -> keyed.submit("a", (Runnable) null)), "task");
        assertMentions(assertThrows(npe, () -> keyed.cancelQueued(null)), "filter is null");
        assertEquals(0, keyed.stats().submitted());
    }
}

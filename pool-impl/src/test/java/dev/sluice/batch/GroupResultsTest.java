package dev.sluice.batch;

import static dev.sluice.support.Fixture.MINUTE;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.failureOf;
import static dev.sluice.support.Fixture.inBackground;
import static dev.sluice.support.Fixture.resultOf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.TaskGroup;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A group's futures and its timed join, and {@code map}. */
@SuppressWarnings("FutureReturnValueIgnored")
class GroupResultsTest {

    private final IOException broken = new IOException("broken");

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final Pool pool = fixture.pool(builder -> builder.threads(2));

    private static List<Integer> upTo(int end) {
        return IntStream.range(0, end).boxed().toList();
    }

    @Test
    void failureEndsEveryFutureAndKeepsEarlierResults() throws Exception {
        TaskGroup group = pool.group(8);
        Future<String> done = group.submit(() -> "done");
        assertEquals("done", resultOf(done));
        Gate stuck = fixture.gate();
        Gate failing = fixture.gate();
        Future<?> running = group.submit(Executors.callable(stuck));
        Future<?> failed = group.submit(() -> {
            failing.run();
            throw broken;
        });
        Future<?> queued = group.submit(() -> "never");
        stuck.awaitArrivals(1);
        failing.open();

        assertSame(broken, assertThrows(ExecutionException.class, group::join).getCause());
        assertSame(broken, failureOf(failed));
        assertTrue(running.isCancelled() && queued.isCancelled());
        assertEquals("done", done.get());
    }

    @Test
    void timedJoinCancelsWhatIsLeftAndCloseThenSaysNothing() throws Exception {
        try (TaskGroup group = pool.group(8)) {
            Future<String> quick = group.submit(() -> "quick");
            resultOf(quick);
            Gate gate = fixture.gate();
            List<Future<?>> slow = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                slow.add(group.submit(Executors.callable(gate)));
            }
            gate.awaitArrivals(2);
            Future<?> joining = inBackground(() -> {
                group.join(MINUTE);
                return true;
            });
            eventually().until(() -> fixture.clock().parkedWithTimeout() == 1);
            fixture.clock().advance(MINUTE);

            assertMentions(assertInstanceOf(TimeoutException.class, failureOf(joining)), "PT1M");
            assertTrue(slow.stream().allMatch(Future::isCancelled));
            assertEquals("quick", quick.get());
        }
    }

    @Test
    void timedJoinThatIsInTimeLeavesTheGroupOpen() throws Exception {
        try (TaskGroup group = pool.group(1)) {
            Future<Integer> first = group.submit(() -> 1);
            group.join(MINUTE);

            assertEquals(3, first.get() + resultOf(group.submit(() -> 2)));
        }
    }

    @Test
    void taskThatSubmitsAtTheBoundGetsItsResultAtOnce() throws Exception {
        try (TaskGroup group = pool.group(1)) {
            assertEquals(2, resultOf(group.submit(() -> group.submit(() -> 1).get() + 1)));
        }
    }

    @Test
    void listenerThatBlocksHoldsUpNeitherTheCancelNorTheJoin() throws Exception {
        fixture.occupy(pool, 2);
        TaskGroup group = pool.group(8);
        Gate listener = fixture.gate();
        group.submit(() -> 1).addListener(listener, Runnable::run);
        Future<?> second = group.submit(() -> 2);
        inBackground(Executors.callable(group::cancel));
        listener.awaitArrivals(1);

        assertTrue(second.isCancelled());
        assertThrows(CancellationException.class, group::join);
    }

    @Test
    void mapKeepsTheOrderOfItsInputsWhicheverEndsFirst() {
        CountDownLatch secondEnded = new CountDownLatch(1);
        Stream<Integer> results = pool.map(upTo(1_000), 16, input -> {
            if (input == 0) {
                secondEnded.await();
            }
            secondEnded.countDown();
            return input == 5 ? null : input;
        });

        List<Integer> expected = new ArrayList<>(upTo(1_000));
        expected.set(5, null);
        assertEquals(expected, results.toList());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void mapReadsNoFurtherAheadThanItsBound(boolean parallel) {
        AtomicInteger read = new AtomicInteger();
        Iterator<Integer> endless = Stream.generate(read::incrementAndGet).iterator();
        try (Stream<Integer> results = pool.map(() -> endless, 8, input -> input)) {
            assertEquals(0, read.get());
            assertEquals(
                    Optional.of(100),
                    (parallel ? results.parallel() : results)
                            .filter(result -> result == 100)
                            .findFirst());
        }
        assertEquals(107, read.get());
    }

    @Test
    void laterFailureEndsAMapThatWaitsForAnEarlierResult() {
        Gate first = fixture.gate();
        Stream<Integer> results = pool.map(upTo(100), 4, input -> {
            if (input == 0) {
                first.run();
                return 0;
            }
            first.awaitArrivals(1);
            throw broken;
        });

        assertSame(
                broken, assertThrows(CompletionException.class, results::toList).getCause());
        assertEquals(1, first.interrupts());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void readerThatClosesOrThrowsLeavesNoTaskBehind(boolean fails) {
        Gate rest = fixture.gate();
        Stream<Integer> results = pool.map(upTo(100), 8, input -> {
            if (input == 0) {
                rest.awaitArrivals(1);
            } else {
                rest.run();
            }
            return input;
        });
        if (fails) {
            assertThrows(ArithmeticException.class, () -> results.forEach(result -> assertEquals(0, 1 / result)));
        } else {
            assertEquals(Optional.of(0), results.findFirst());
            results.close();
        }

        assertEquals(7, pool.stats().cancelled());
    }

    @Test
    void mapThatThePoolRejectsCancelsTheRest() {
        Lane lane = pool.lane("small", settings -> settings.threads(1).queueCapacity(1));
        Gate gate = fixture.gate();
        Stream<Object> results =
                lane.map(upTo(100), 8, input -> Executors.callable(gate).call());

        assertThrows(RejectedExecutionException.class, results::toList);
        assertEquals(2, lane.stats().cancelled());
    }

    @Test
    void interruptedReaderKeepsItsFlag() {
        Gate gate = fixture.gate();
        Stream<Object> results =
                pool.map(upTo(100), 8, input -> Executors.callable(gate).call());
        Thread.currentThread().interrupt();

        assertThrows(CancellationException.class, results::toList);
        assertTrue(Thread.interrupted());
        assertEquals(8, pool.stats().cancelled());
    }
}

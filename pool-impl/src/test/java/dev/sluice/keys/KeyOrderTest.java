package dev.sluice.keys;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.DeadlineException;
import dev.sluice.api.Deadlines;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.UninterruptibleTask;
import dev.sluice.support.Waiting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A key's order and bounds, while tasks are cancelled, overrun their deadline, or wait for room. */
@Timeout(60)
class KeyOrderTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    @Test
    void cancelQueuedThatTheWorkerOvertakesLeavesAPrefix() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        KeyedExecutor<String> keyed = pool.keyed("k", keys -> {});
        Gate first = fixture.occupy(task -> keyed.execute("a", task), 1);
        List<Integer> ran = new CopyOnWriteArrayList<>();
        IntStream.range(0, 10).forEach(i -> keyed.execute("a", () -> ran.add(i)));
        AtomicInteger tested = new AtomicInteger();

        long cancelled = pool.cancelQueued(task -> {
            if (tested.incrementAndGet() == 5) {
                first.open();
                eventually().until(() -> !ran.isEmpty());
            }
            return true;
        });
        awaitIdle(pool);

        assertEquals(IntStream.range(0, ran.size()).boxed().toList(), ran);
        assertEquals(10, ran.size() + cancelled);
    }

    @ParameterizedTest
    @ValueSource(ints = {5, Integer.MAX_VALUE})
    void keyHaltsBeforeAnOverrunFailsItsFutureSoItCanBeResumedFromThere(int perKey) throws Exception {
        ClockProbe clock = fixture.clock();
        Pool pool = fixture.build(
                Internals.builder("p", clock, 32).threads(1).deadlines(Deadlines.running(Duration.ofSeconds(1))));
        KeyedExecutor<String> keyed =
                pool.keyed("k", keys -> keys.afterFailure(AfterFailure.HALT).capacityPerKey(perKey));
        UninterruptibleTask uninterruptible = new UninterruptibleTask();
        Future<?> overruns = keyed.submit("a", Executors.callable(uninterruptible));
        Future<Integer> next = keyed.submit("a", () -> 1);
        uninterruptible.awaitStart();

        clock.advance(Duration.ofSeconds(2));

        assertInstanceOf(
                DeadlineException.class,
                assertThrows(ExecutionException.class, overruns::get).getCause());
        assertEquals(Set.of("a"), keyed.haltedKeys());
        assertTrue(keyed.resume("a"));
        uninterruptible.release();
        assertEquals(1, next.get());
        assertEquals(Set.of(), keyed.haltedKeys());
    }

    @Test
    void taskThatEndsWakesNoSubmitterOfAnotherKey() throws Exception {
        ClockProbe clock = fixture.clock();
        Pool pool = fixture.build(Internals.builder("p", clock, 32).threads(2));
        KeyedExecutor<String> keyed =
                pool.keyed("k", keys -> keys.capacityPerKey(1).onReject(RejectHandler.block()));
        Gate full = fixture.occupy(task -> keyed.execute("full", task), 1);
        List<Waiting> blocked = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            blocked.add(Waiting.in(() -> keyed.execute("full", NOTHING)));
        }
        long parksBefore = clock.parks();

        for (int i = 0; i < 10; i++) {
            keyed.submit("other", () -> 1).get();
            clock.awaitParked(blocked.size() + 1);
        }

        // The worker and this thread park a few times for each task. Waking everybody would add 200.
        assertTrue(clock.parks() - parksBefore < 100);
        full.open();
        for (Waiting submitter : blocked) {
            submitter.result().get();
        }
    }

    @Test
    void submittersGetThroughWhenBothBoundsAreTight() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(2));
        KeyedExecutor<Integer> keyed =
                pool.keyed("k", keys -> keys.capacity(3).capacityPerKey(2).onReject(RejectHandler.block()));
        List<Future<?>> submitters = new ArrayList<>();
        for (int key : List.of(0, 0, 0, 1, 1, 1, 2, 3)) {
            submitters.add(Fixture.inBackground(
                    Executors.callable(() -> IntStream.range(0, 500).forEach(i -> keyed.execute(key, NOTHING)))));
        }
        for (Future<?> submitter : submitters) {
            submitter.get();
        }
        awaitIdle(pool);

        assertEquals(4_000, keyed.stats().completed());
    }

    @ParameterizedTest
    @ValueSource(strings = {"shutdown", "shutdownNow", "pool.shutdown", "pool.shutdownNow"})
    void submittersThatWaitForAFullKeyHearOfAShutdown(String how) throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        KeyedExecutor<String> keyed =
                pool.keyed("k", keys -> keys.capacityPerKey(1).onReject(RejectHandler.block()));
        UninterruptibleTask uninterruptible = new UninterruptibleTask();
        keyed.execute("a", uninterruptible);
        uninterruptible.awaitStart();
        List<Waiting> blocked =
                List.of(Waiting.in(() -> keyed.execute("a", NOTHING)), Waiting.in(() -> keyed.execute("a", NOTHING)));

        switch (how) {
            case "shutdown" -> keyed.shutdown();
            case "shutdownNow" -> keyed.shutdownNow();
            case "pool.shutdown" -> pool.shutdown();
            default -> pool.shutdownNow();
        }

        blocked.forEach(submitter -> assertInstanceOf(RejectedExecutionException.class, submitter.thrown()));
        assertEquals(1, keyed.pending());
        uninterruptible.release();
    }
}

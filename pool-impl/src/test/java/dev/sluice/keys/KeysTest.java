package dev.sluice.keys;

import static com.google.common.base.Preconditions.checkState;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.heapInUse;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Deadlines;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.KeyedSettings;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.support.CapturedLog;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Flood;
import dev.sluice.support.Gate;
import dev.sluice.support.RecordingThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Order by key. {@code ChildExecutorContractTest} and {@code ChildExecutorRejectionTest} have what keys share with lanes. */
class KeysTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final List<String> ran = new CopyOnWriteArrayList<>();
    private Pool pool;

    private <K> KeyedExecutor<K> keyed(int threads, Consumer<KeyedSettings> settings) {
        pool = fixture.build(Sluice.builder("p").threads(threads));
        return pool.keyed("k", settings);
    }

    private Gate hold(KeyedExecutor<String> keyed, String key) throws InterruptedException {
        return fixture.occupy(task -> keyed.execute(key, task), 1);
    }

    private Future<?> note(KeyedExecutor<String> keyed, String key, String name) {
        return keyed.submit(key, () -> ran.add(name));
    }

    private static Future<?> fail(KeyedExecutor<String> keyed, String key) {
        return keyed.submit(key, () -> {
            throw new IllegalStateException();
        });
    }

    private KeyedExecutor<String> withHaltedKey() {
        KeyedExecutor<String> keyed = keyed(2, keys -> keys.afterFailure(AfterFailure.HALT));
        assertThrows(ExecutionException.class, fail(keyed, "a")::get);
        return keyed;
    }

    @ParameterizedTest
    @ValueSource(ints = {40, Integer.MAX_VALUE})
    void eachKeyRunsInOrderOneAtATimeWhileSomeTasksAreCancelled(int perKey) throws Exception {
        KeyedExecutor<Integer> keyed =
                keyed(4, keys -> keys.capacity(200).capacityPerKey(perKey).onReject(RejectHandler.block()));
        List<Future<?>> submitters = new ArrayList<>();
        for (int key : List.of(0, 1, 2)) {
            submitters.add(inBackground(() -> {
                Random random = new Random(key);
                List<Integer> seen = new ArrayList<>(); // Plain, since each task sees all that the one before it did.
                List<Future<?>> futures = new ArrayList<>();
                for (int i = 0; i < 3_000; i++) {
                    int number = i;
                    futures.add(keyed.submit(key, () -> seen.add(number)));
                    if (random.nextInt(4) == 0) {
                        futures.get(Math.max(0, i - random.nextInt(40))).cancel(false);
                    }
                }
                List<Integer> order = keyed.submit(key, () -> List.copyOf(seen)).get();
                assertEquals(order.stream().sorted().distinct().toList(), order);
                Set<Integer> all = Set.copyOf(order);
                IntStream.range(0, 3_000)
                        .forEach(i ->
                                assertTrue(all.contains(i) || futures.get(i).isCancelled()));
                return null;
            }));
        }
        for (Future<?> submitter : submitters) {
            submitter.get();
        }
        awaitIdle(pool);

        assertEquals(3 * 3_001, keyed.stats().completed() + keyed.stats().cancelled());
        assertEquals(0, keyed.pending());
    }

    @Test
    void aSlowKeyHoldsUpNoOtherEvenWithTheSameHash() throws Exception {
        KeyedExecutor<String> keyed = keyed(2, keys -> {});
        assertEquals("Aa".hashCode(), "BB".hashCode());
        hold(keyed, "Aa");
        Future<?> behind = note(keyed, String.join("", "A", "a"), "behind");

        assertEquals(1, keyed.supplyAsync("BB", () -> 1).get());
        assertFalse(behind.isDone());
        assertEquals(List.of(2L, 2, 0), List.of(keyed.pending(), keyed.pending("Aa"), keyed.pending("BB")));
    }

    @Test
    void aFloodedKeyDoesNotStarveAnotherOnOneThread() throws Exception {
        KeyedExecutor<String> keyed = keyed(1, keys -> {});
        Flood.start(task -> keyed.tryExecute("flooded", task));

        assertEquals(1, keyed.submit("quiet", () -> 1).get());
        assertEquals(2, pool.submit(() -> 2).get());
    }

    @Test
    void afterASlowTaskItsKeyGoesBehindOneThatCameLater() throws Exception {
        ClockProbe clock = fixture.clock();
        pool = fixture.build(Internals.builder("p", clock, 32).threads(1));
        KeyedExecutor<String> keyed = pool.keyed("k", keys -> {});
        pool.pause();
        for (int i = 0; i < 100; i++) {
            keyed.execute("slow", () -> {
                ran.add("slow");
                clock.advance(Duration.ofMillis(1));
            });
        }
        Future<?> late = note(keyed, "late", "late");

        pool.resume();
        late.get();

        assertEquals(1, ran.indexOf("late"));
    }

    @Test
    void anotherKeyIsFoundBehindALongBacklogOfOneThatIsBlocked() throws Exception {
        KeyedExecutor<String> keyed = keyed(2, keys -> {});
        hold(keyed, "a");
        pool.pause();
        IntStream.range(0, 5_000).forEach(i -> keyed.execute("a", NOTHING));
        Future<?> other = note(keyed, "b", "b");

        pool.resume();

        assertEquals(true, other.get());
        assertEquals(5_001, keyed.pending("a"));
    }

    @Test
    void shutdownNowHandsBackAKeyInOrderWhetherOrNotItsTasksWereCounted() throws Exception {
        KeyedExecutor<String> keyed = keyed(1, keys -> {});
        hold(keyed, "a");
        List<Runnable> tasks = IntStream.range(0, 6)
                .<Runnable>mapToObj(i -> () -> ran.add("" + i))
                .toList();
        tasks.subList(0, 3).forEach(task -> keyed.execute("a", task));
        assertEquals(4, keyed.pending("a"));
        tasks.subList(3, 6).forEach(task -> keyed.execute("a", task));

        assertEquals(tasks, keyed.shutdownNow());
    }

    /** All have one hash, and cannot be told apart. */
    private record Incomparable(boolean hashThrows) {
        @Override
        public int hashCode() {
            checkState(!hashThrows, "no hash");
            return 1;
        }

        @Override
        public boolean equals(Object other) {
            throw new IllegalStateException("no equals");
        }
    }

    @Test
    void aKeyWhoseHashCodeThrowsFailsItsSubmit() {
        KeyedExecutor<Incomparable> keyed = keyed(1, keys -> {});

        assertMentions(
                assertThrows(IllegalStateException.class, () -> keyed.execute(new Incomparable(true), NOTHING)),
                "no hash");
        assertEquals(0, keyed.pending());
    }

    @Test
    void aTaskWhoseKeyThrowsAwayFromItsSubmitterIsStillHandedBack() throws Exception {
        KeyedExecutor<Object> keyed = keyed(1, keys -> {});
        AtomicBoolean detached = new AtomicBoolean();
        pool.pause();
        Future<?> future = keyed.submit(
                new Object() {
                    @Override
                    public int hashCode() {
                        checkState(!detached.get());
                        return 1;
                    }

                    @Override
                    public boolean equals(Object other) {
                        return this == other;
                    }
                },
                () -> 1);
        detached.set(true);
        assertEquals(0, keyed.pending("other"));

        assertEquals(1, keyed.shutdownNow().size());
        assertTrue(future.isCancelled());
    }

    @Test
    void afterShutdownAHaltedKeysTasksAreDiscardedBeforeAnotherStarts() throws Exception {
        pool = fixture.build(Internals.builder("p", fixture.clock(), 32).threads(1));
        KeyedExecutor<String> keyed = pool.keyed("k", keys -> keys.afterFailure(AfterFailure.HALT));
        pool.pause();
        Future<?> failed = fail(keyed, "a");
        Future<?> behind = note(keyed, "a", "behind");
        Future<Boolean> other = keyed.submit("b", behind::isCancelled);
        keyed.shutdown();

        pool.resume();

        assertTrue(other.get());
        assertThrows(ExecutionException.class, failed::get);
    }

    @Test
    void aKeyWhoseEqualsThrowsFailsItsSubmitAndNoTask() throws Exception {
        pool = fixture.build(Sluice.builder("p").threads(2).threadFactory(new RecordingThreads()));
        KeyedExecutor<Object> keyed = pool.keyed("k", keys -> keys.afterFailure(AfterFailure.HALT));
        fixture.occupy(task -> keyed.execute(new Incomparable(false), task), 1);

        assertMentions(
                assertThrows(
                        IllegalStateException.class, () -> keyed.submit(new Incomparable(false), () -> ran.add("ran"))),
                "no equals");

        assertEquals(1, keyed.pending());
        assertEquals(1, keyed.submit("other", () -> 1).get());
        assertEquals(0, keyed.stats().failed());
        assertEquals(List.of(List.of(), Set.of()), List.of(ran, keyed.haltedKeys()));
    }

    @Test
    void aKeyStaysHaltedIfNoThreadCanBeStartedToResumeIt() throws Exception {
        AtomicBoolean broken = new AtomicBoolean();
        pool = fixture.build(Sluice.builder("p")
                .coreThreads(0)
                .maxThreads(1)
                .keepAlive(Duration.ofNanos(1))
                .threadFactory(worker -> broken.get() ? null : new Thread(worker)));
        KeyedExecutor<String> keyed = pool.keyed("k", keys -> keys.afterFailure(AfterFailure.HALT));
        assertThrows(ExecutionException.class, fail(keyed, "a")::get);
        note(keyed, "a", "first");
        Future<?> last = note(keyed, "a", "second");
        eventually().until(() -> pool.stats().threads() == 0);
        broken.set(true);

        Exception rejection = assertThrows(RejectedExecutionException.class, () -> keyed.resume("a"));

        assertMentions(rejection, "k", "stays halted");
        assertMentions(rejection.getCause(), "returned null");
        assertEquals(Set.of("a"), keyed.haltedKeys());
        awaitIdle(pool);

        broken.set(false);
        assertEquals(1, keyed.submit("b", () -> 1).get());
        assertEquals(List.of(), ran);
        assertTrue(keyed.resume("a"));
        last.get();
        assertEquals(List.of("first", "second"), ran);
    }

    @Test
    void threadsBoundsTheKeysThatRunAtOnce() throws Exception {
        KeyedExecutor<String> keyed = keyed(2, keys -> keys.threads(1));
        Gate gate = hold(keyed, "a");
        Future<?> other = note(keyed, "b", "b");

        assertFalse(pool.submit(other::isDone).get());
        gate.open();
        assertEquals(true, other.get());
    }

    @Test
    void aMillionIdleKeysHoldNoMemory() throws Exception {
        KeyedExecutor<Integer> keyed = keyed(1, keys -> keys.capacity(Integer.MAX_VALUE));
        long before = heapInUse();
        for (int batch = 0; batch < 4; batch++) {
            pool.pause(); // So that the maps grow.
            for (int key = 0; key < 250_000; key++) {
                keyed.execute(batch * 250_000 + key, NOTHING);
            }
            pool.resume();
            awaitIdle(pool);
        }

        eventually().until(() -> heapInUse() - before < 1_000_000);
        assertEquals(1_000_000, keyed.stats().completed());
    }

    @Test
    void aHaltedKeysTasksKeepNothingOfTheTrafficBetweenThem() throws Exception {
        KeyedExecutor<String> keyed = withHaltedKey();
        long before = heapInUse();
        for (int held = 0; held < 1_000; held++) {
            keyed.execute("a", NOTHING);
            for (int passing = 0; passing < 1_000; passing++) {
                keyed.execute("b", NOTHING);
            }
            keyed.submit("b", () -> 1).get();
        }

        // A slot for each task that has passed would take four times this.
        eventually().until(() -> heapInUse() - before < 1_000_000);
        assertEquals(1_000, keyed.pending("a"));
    }

    @Test
    void oneFullKeyLeavesRoomForOthersUpToTheTotal() throws Exception {
        KeyedExecutor<String> keyed = keyed(1, keys -> keys.capacity(3).capacityPerKey(2));
        hold(keyed, "a");
        keyed.execute("a", NOTHING);

        assertMentions(
                assertThrows(RejectedExecutionException.class, () -> keyed.execute("a", NOTHING)), "capacityPerKey 2");
        assertTrue(keyed.tryExecute("b", NOTHING));
        assertMentions(assertThrows(RejectedExecutionException.class, () -> keyed.execute("c", NOTHING)), "capacity 3");
        assertEquals(3, keyed.pending());
    }

    @Test
    void aCallerThatHasItsResultFindsItsKeyFree() throws Exception {
        KeyedExecutor<String> keyed = keyed(2, keys -> keys.capacity(1).capacityPerKey(1));
        for (int i = 0; i < 500; i++) {
            keyed.submit("a", () -> 1).get();
            assertEquals(0, keyed.pending("a"));
        }
    }

    @Test
    void roomInAKeyReachesItsSubmitterPastOneWhoWaitsForAnother() throws Exception {
        KeyedExecutor<String> keyed = keyed(2, keys -> keys.capacityPerKey(1).onReject(RejectHandler.block()));
        hold(keyed, "a");
        Gate ofB = hold(keyed, "b");
        FutureTask<?> forA = inBackground(() -> note(keyed, "a", "a"));
        eventually().until(() -> keyed.stats().blockedSubmitters() == 1);
        FutureTask<?> forB = inBackground(() -> note(keyed, "b", "b").get());
        eventually().until(() -> keyed.stats().blockedSubmitters() == 2);

        ofB.open();

        assertEquals(true, forB.get());
        assertFalse(forA.isDone());
    }

    @Test
    void discardOldestEvictsOnlyFromTheNewTasksKey() throws Exception {
        KeyedExecutor<String> keyed = keyed(1, keys -> keys.capacity(3).onReject(RejectHandler.discardOldest()));
        Gate gate = hold(keyed, "a");
        Future<?> ofA = note(keyed, "a", "a1");
        Future<?> ofB = note(keyed, "b", "b1");

        assertFalse(note(keyed, "b", "b2").isDone());
        assertThrows(RejectedExecutionException.class, () -> keyed.execute("c", NOTHING));
        gate.open();
        awaitIdle(pool);

        assertTrue(ofB.isCancelled() && !ofA.isCancelled());
        assertEquals(Set.of("a1", "b2"), Set.copyOf(ran));
    }

    @Test
    void aCancelledTaskHoldsItsKeyUntilItHasReallyExited() throws Exception {
        KeyedExecutor<String> keyed = keyed(2, keys -> {});
        Gate gate = fixture.gate();
        Future<?> running = keyed.submit("a", Executors.callable(gate));
        gate.awaitArrivals(1);
        Future<?> next = note(keyed, "a", "next");

        running.cancel(false);

        assertFalse(keyed.submit("b", next::isDone).get());
        gate.open();
        assertEquals(true, next.get());
    }

    @Test
    void thePoolsQueueLimitLeavesNoGapInAKey() throws Exception {
        pool = fixture.build(Sluice.builder("p").threads(1));
        KeyedExecutor<String> keyed = pool.keyed("k", keys -> {});
        Gate gate = hold(keyed, "a");
        pool.reconfigure(settings -> settings.deadlines(Deadlines.inQueue(Duration.ofMillis(1))));
        Future<?> ofKey = note(keyed, "a", "a");

        assertThrows(ExecutionException.class, pool.lane("l", lane -> {}).submit(NOTHING)::get);
        gate.open();
        assertEquals(true, ofKey.get());
    }

    @Test
    void byDefaultAKeyGoesOnAfterAFailure() throws Exception {
        KeyedExecutor<String> keyed = keyed(1, keys -> {});
        Future<?> failed = fail(keyed, "a");

        assertEquals(1, keyed.submit("a", () -> 1).get());
        assertThrows(ExecutionException.class, failed::get);
        assertEquals(Set.of(), keyed.haltedKeys());
        assertFalse(keyed.resume("a"));
    }

    @Test
    void aHaltedKeyTakesTasksAndRunsThemOnceResumed() throws Exception {
        KeyedExecutor<String> keyed = withHaltedKey();
        assertEquals(Set.of("a"), keyed.haltedKeys());
        List<Future<?>> futures = List.of(note(keyed, "a", "a1"), note(keyed, "a", "a2"), note(keyed, "b", "b"));

        awaitIdle(pool);
        assertEquals(List.of("b"), ran);
        assertEquals(2, keyed.pending("a"));
        assertTrue(keyed.resume("a"));
        assertFalse(keyed.resume("a"));
        futures.get(1).get();

        assertEquals(List.of("b", "a1", "a2"), ran);
        assertEquals(Set.of(), keyed.haltedKeys());
    }

    @Test
    void aFailureHaltsTasksThatWereQueuedBehindIt() throws Exception {
        pool = fixture.build(Internals.builder("p", fixture.clock(), 4).threads(1));
        KeyedExecutor<String> keyed = pool.keyed("k", keys -> keys.afterFailure(AfterFailure.HALT));
        pool.pause();
        List<Future<?>> futures = List.of(note(keyed, "a", "before"), fail(keyed, "a"), note(keyed, "a", "after"));
        pool.resume();
        awaitIdle(pool);

        assertEquals(List.of("before"), ran);
        keyed.resume("a");
        assertEquals(true, futures.get(2).get());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void shutdownDiscardsTheTasksOfAHaltedKeyAndSaysSo(boolean ofPool) throws Exception {
        KeyedExecutor<String> keyed = withHaltedKey();
        Future<?> stuck = note(keyed, "a", "stuck");

        CapturedLog log = fixture.captureLog();
        (ofPool ? pool : keyed).close();
        eventually().until(() -> log.messages().toString().contains("discarded 1 tasks of halted keys"));

        assertTrue(stuck.isCancelled());
        assertTrue(keyed.awaitTermination(0, SECONDS));
        assertEquals(1, pool.stats().discarded());
    }

    @Test
    void aKeyThatHaltsAfterShutdownDoesNotKeepItFromEnding() throws Exception {
        KeyedExecutor<String> keyed = keyed(1, keys -> keys.afterFailure(AfterFailure.HALT));
        Gate gate = hold(keyed, "a");
        List<Future<?>> futures = List.of(fail(keyed, "a"), note(keyed, "a", "stuck"));
        keyed.shutdown();

        CapturedLog log = fixture.captureLog();
        gate.open();
        assertTrue(keyed.awaitTermination(PATIENCE.toSeconds(), SECONDS));
        eventually().until(() -> !log.messages().isEmpty());

        assertTrue(futures.get(1).isCancelled());
    }

    @Test
    void shutdownNowHandsBackTheTasksOfAHaltedKey() {
        KeyedExecutor<String> keyed = withHaltedKey();
        keyed.execute("a", NOTHING);

        assertEquals(List.of(NOTHING), keyed.shutdownNow());
    }

    @Test
    void arrayAndNullKeysAreRejected() {
        KeyedExecutor<Object> keyed = keyed(1, keys -> {});

        assertMentions(
                assertThrows(IllegalArgumentException.class, () -> keyed.execute(new byte[1], NOTHING)),
                "byte[]",
                "immutable copy",
                "HexFormat.of().formatHex(bytes)");
        assertThrows(IllegalArgumentException.class, () -> keyed.tryExecute(new String[1], NOTHING));
        assertMentions(assertThrows(NullPointerException.class, () -> keyed.execute(null, NOTHING)), "key is null");
        assertEquals(0, keyed.stats().submitted());
    }

    @Test
    void whatCannotWorkIsRejectedWhenItIsOpened() {
        Map<String, Consumer<KeyedSettings>> mistakes = Map.of(
                "threads is 0", keys -> keys.threads(0),
                "capacity is 0", keys -> keys.capacity(0),
                "capacityPerKey is -1", keys -> keys.capacityPerKey(-1),
                "callerRuns()", keys -> keys.onReject(RejectHandler.callerRuns()));

        mistakes.forEach((message, mistake) ->
                assertMentions(assertThrows(IllegalArgumentException.class, () -> keyed(1, mistake)), message));
    }
}

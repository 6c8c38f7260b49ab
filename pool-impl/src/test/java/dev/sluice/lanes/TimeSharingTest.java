package dev.sluice.lanes;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.resultOf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.ManualClock;
import dev.sluice.Sluice;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Pool;
import dev.sluice.api.ScheduledPool;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Keys and lanes share threads by the time that they use. Here a task takes its time by moving the clock. */
class TimeSharingTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private record Run(String sharer, long millis) {}

    private final List<Run> runs = Collections.synchronizedList(new ArrayList<>());

    enum Sharers {
        LANES,
        ORDERED_KEYS,
        BULKHEAD_KEYS;

        Function<String, Executor> on(Pool pool) {
            if (this == LANES) {
                Map<String, Executor> lanes = new HashMap<>();
                return name -> lanes.computeIfAbsent(name, unused -> pool.lane(name, lane -> {}));
            }
            KeyedExecutor<String> keyed =
                    pool.keyed("k", this == BULKHEAD_KEYS ? keys -> keys.threadsPerKey(4) : keys -> {});
            return key -> task -> keyed.execute(key, task);
        }
    }

    private Runnable task(String sharer, long millis) {
        return () -> {
            fixture.clock().advance(Duration.ofMillis(millis));
            runs.add(new Run(sharer, millis));
        };
    }

    private void queue(Function<String, Executor> sharers, String sharer, int tasks, long millis) {
        for (int i = 0; i < tasks; i++) {
            sharers.apply(sharer).execute(task(sharer, millis));
        }
    }

    /** The timeout of {@code awaitIdle} is on the clock that the tasks move. */
    private static void awaitNoTask(Pool pool) {
        eventually().until(() -> pool.awaitIdle(Duration.ZERO));
    }

    /** How much of the first {@code total} milliseconds went to {@code sharer}. */
    private double millisOf(String sharer, long total) {
        long own = 0;
        long all = 0;
        for (int i = 0; all < total; i++) {
            all += runs.get(i).millis;
            own += runs.get(i).sharer.equals(sharer) ? runs.get(i).millis : 0;
        }
        return (double) own;
    }

    @ParameterizedTest
    @EnumSource
    void longAndShortTasksEachGetHalf(Sharers kind) throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        Function<String, Executor> sharers = kind.on(pool);
        Gate gate = fixture.occupy(pool, 1);
        queue(sharers, "slow", 100, 40);
        queue(sharers, "quick", 2_000, 2);

        gate.open();
        awaitNoTask(pool);

        assertEquals(2_000, millisOf("slow", 4_000), 80);
    }

    @ParameterizedTest
    @EnumSource
    void fiveSharersEachGetAFifth(Sharers kind) throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        Function<String, Executor> sharers = kind.on(pool);
        Gate gate = fixture.occupy(pool, 1);
        List<Integer> lengths = List.of(39, 40, 1, 7, 20);
        lengths.forEach(millis -> queue(sharers, "of" + millis, 2_000 / millis, millis));

        gate.open();
        awaitNoTask(pool);

        lengths.forEach(millis -> assertEquals(1_000, millisOf("of" + millis, 5_000), 100));
    }

    @ParameterizedTest
    @EnumSource
    void aSharerThatWasIdleHasSavedNothingUp(Sharers kind) throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        Function<String, Executor> sharers = kind.on(pool);
        Gate gate = fixture.occupy(pool, 1);
        queue(sharers, "late", 1, 10);
        queue(sharers, "a", 100, 10);
        queue(sharers, "b", 100, 10);
        sharers.apply("a").execute(() -> {
            runs.clear();
            queue(sharers, "late", 100, 10);
        });
        queue(sharers, "a", 100, 10);
        queue(sharers, "b", 100, 10);

        gate.open();
        awaitNoTask(pool);

        assertEquals(200, millisOf("late", 600), 30);
    }

    @ParameterizedTest
    @EnumSource
    void oneVeryLongTaskCostsItsSharerTenSecondsAtMost(Sharers kind) throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        Function<String, Executor> sharers = kind.on(pool);
        Gate gate = fixture.occupy(pool, 1);
        queue(sharers, "long", 1, 3_600_000);
        queue(sharers, "long", 1, 1);
        queue(sharers, "other", 100, 1_000);

        gate.open();
        awaitNoTask(pool);

        assertEquals(11, runs.indexOf(new Run("long", 1)), 1);
    }

    @ParameterizedTest
    @EnumSource
    void theTasksAfterAVeryLongOneAreNotFree(Sharers kind) throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        Function<String, Executor> sharers = kind.on(pool);
        Gate gate = fixture.occupy(pool, 1);
        queue(sharers, "long", 1, 3_600_000);
        queue(sharers, "long", 30, 5_000);
        queue(sharers, "other", 200, 1_000);

        gate.open();
        awaitNoTask(pool);

        assertEquals(45_000, millisOf("long", 3_700_000) - 3_600_000, 10_000);
    }

    @Test
    void aLanesLeadLapsesWhileLanesDoNotCompete() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        Function<String, Executor> lanes = Sharers.LANES.on(pool);
        Gate gate = fixture.occupy(pool, 1);
        queue(lanes, "a", 1, 10_000);
        queue(lanes, "b", 1, 10);
        gate.open();
        awaitNoTask(pool);
        fixture.clock().advance(Duration.ofMinutes(1));
        runs.clear();

        gate = fixture.occupy(pool, 1);
        queue(lanes, "b", 100, 10);
        queue(lanes, "a", 100, 10);
        gate.open();
        awaitNoTask(pool);

        assertEquals(500, millisOf("a", 1_000), 300);
    }

    @Test
    void aKeyThatSubmitsOneLongTaskAfterAnotherIsNotTakenForANewOne() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        KeyedExecutor<String> keyed = pool.keyed("k", keys -> keys.threadsPerKey(1));
        Gate gate = fixture.occupy(pool, 1);
        keyed.execute("slow", task("slow", 40));
        for (int i = 0; i < 2_000; i++) {
            keyed.execute("quick", () -> {
                task("quick", 2).run();
                if (keyed.pending("slow") == 0) {
                    keyed.execute("slow", task("slow", 40));
                }
            });
        }

        gate.open();
        awaitNoTask(pool);

        assertEquals(2_000, millisOf("slow", 4_000), 80);
    }

    @Test
    void aStreamOfNewKeysDoesNotStarveOneThatHasUsedTime() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        KeyedExecutor<String> keyed = pool.keyed("k", keys -> keys.threadsPerKey(1));
        Gate gate = fixture.occupy(pool, 1);
        queue(key -> task -> keyed.execute(key, task), "old", 100, 10);
        submitUnderNewKeys(keyed, new AtomicInteger(1_000));

        gate.open();
        awaitNoTask(pool);

        assertTrue(millisOf("old", 1_000) >= 200, () -> "it got " + millisOf("old", 1_000));
    }

    private void submitUnderNewKeys(KeyedExecutor<String> keyed, AtomicInteger left) {
        keyed.execute("new" + left.get(), () -> {
            task("new", 1).run();
            if (left.decrementAndGet() > 0) {
                submitUnderNewKeys(keyed, left);
            }
        });
    }

    @Test
    void aKeyIsChargedForItsStagesUntilTheyEnd() {
        ManualClock clock = new ManualClock();
        ScheduledPool timers = fixture.manage(Sluice.builder("t").clock(clock).buildScheduled());
        Pool pool = fixture.build(Sluice.builder("p").threads(1).clock(clock));
        KeyedExecutor<Long> keyed = pool.keyed("k", keys -> keys.threads(4).threadsPerKey(4));
        for (long millis : List.of(40L, 2L)) {
            for (int i = 0; i < 4_000 / millis; i++) {
                keyed.composeAsync(millis, () -> {
                    CompletableFuture<Boolean> stage = new CompletableFuture<>();
                    timers.schedule(
                            () -> stage.complete(runs.add(new Run("of" + millis, millis))),
                            millis,
                            TimeUnit.MILLISECONDS);
                    return stage;
                });
            }
        }

        clock.advance(Duration.ofMillis(1_100));

        assertEquals(2_000, millisOf("of40", 4_000), 250);
    }

    @Test
    void aLaneThatIsAheadStillGetsItsTurnAmongThePoolsOwnTasks() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        Function<String, Executor> lanes = Sharers.LANES.on(pool);
        Gate gate = fixture.occupy(pool, 1);
        queue(lanes, "slow", 2, 1_000);
        AtomicInteger rounds = new AtomicInteger();
        lanes.apply("tiny").execute(new Runnable() {
            @Override
            public void run() {
                if (runs.size() < 2 && rounds.incrementAndGet() < 10_000) {
                    pool.execute(() -> fixture.clock().advance(Duration.ofMillis(10)));
                    lanes.apply("tiny").execute(this);
                }
            }
        });

        gate.open();
        awaitNoTask(pool);

        assertTrue(rounds.get() < 200, () -> rounds + " rounds");
    }

    @Test
    void aTrickleOfThePoolsOwnTasksDoesNotStopLanesSharingByTime() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        Function<String, Executor> lanes = Sharers.LANES.on(pool);
        Function<String, Executor> withTrickle = name -> {
            Executor lane = lanes.apply(name);
            return task -> lane.execute(() -> {
                task.run();
                pool.execute(NOTHING);
            });
        };
        Gate gate = fixture.occupy(pool, 1);
        queue(withTrickle, "slow", 100, 40);
        queue(withTrickle, "quick", 2_000, 2);

        gate.open();
        awaitNoTask(pool);

        assertEquals(2_000, millisOf("slow", 4_000), 200);
    }

    @Test
    void aBacklogOfSlowStagesHoldsUpNoOtherOrderedKey() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        KeyedExecutor<String> keyed = pool.keyed("k", keys -> keys.threads(1));
        CompletableFuture<Object> first = new CompletableFuture<>();
        keyed.composeAsync("slow", () -> first);
        keyed.composeAsync("slow", CompletableFuture::new);
        Future<?> other = keyed.submit("other", NOTHING);
        resultOf(pool.submit(NOTHING)); // The first task has detached by now.

        fixture.clock().advance(Duration.ofMillis(40));
        first.complete(null);

        resultOf(other);
    }

    @Test
    void underOldestFirstOnlyAFirstRetryGoesBeforeOlderTasks() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        KeyedExecutor<String> keyed =
                pool.keyed("k", keys -> keys.oldestFirst(true).afterFailure(AfterFailure.HALT));
        keyed.submit("bad", () -> {
            task("bad", 1).run();
            throw new IllegalStateException("on purpose");
        });
        for (int i = 0; i < 2; i++) {
            awaitNoTask(pool);
            Gate gate = fixture.occupy(pool, 1);
            keyed.execute("good", task("good", 1));
            keyed.retry("bad");
            gate.open();
        }
        awaitNoTask(pool);

        assertEquals(
                List.of("bad", "bad", "good", "good", "bad"),
                runs.stream().map(Run::sharer).toList());
    }

    @Test
    void underOldestFirstAKeyWithABacklogDoesNotWaitItsTurn() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        KeyedExecutor<String> keyed =
                pool.keyed("k", keys -> keys.oldestFirst(true).capacityPerKey(100));
        Gate gate = fixture.occupy(pool, 1);
        List<String> keys = List.of("hot", "hot", "hot", "a", "hot", "b", "a");
        keys.forEach(key -> keyed.execute(key, task(key, 40)));
        Future<?> last = keyed.submit("c", NOTHING);

        gate.open();
        resultOf(last);

        eventually().until(() -> runs.size() == keys.size());
        assertEquals(keys, runs.stream().map(Run::sharer).toList());
    }
}

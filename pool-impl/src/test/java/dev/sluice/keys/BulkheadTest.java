package dev.sluice.keys;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitCollected;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static dev.sluice.support.Fixture.resultOf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.KeyedSettings;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.util.Platform;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A keyed executor with {@code threadsPerKey}. */
class BulkheadTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private Pool pool;

    private KeyedExecutor<Object> open(int threads, Consumer<KeyedSettings> settings) {
        pool = fixture.pool(builder -> builder.threads(threads));
        return pool.keyed("tenants", settings);
    }

    private static int fill(KeyedExecutor<Object> tenants, Object key, Runnable task) {
        int accepted = 0;
        while (tenants.tryExecute(key, task)) {
            accepted++;
        }
        return accepted;
    }

    @Test
    void aKeyRunsThatManyTasksAtOnceAndLeavesTheOtherThreadsFree() throws Exception {
        KeyedExecutor<Object> tenants = open(8, keys -> keys.threadsPerKey(3));
        Gate gate = fixture.gate();
        for (int i = 0; i < 20; i++) {
            tenants.execute("flood", gate);
        }
        gate.awaitArrivals(3);

        resultOf(tenants.submit("quiet", NOTHING));

        assertEquals(3, tenants.stats().active());
        assertEquals(20, tenants.pending("flood"));
        gate.open();
        awaitIdle(pool);
        assertEquals(21, tenants.stats().completed());
    }

    @Test
    void noKeyEverPassesItsLimitUnderAFlood() throws Exception {
        KeyedExecutor<Object> tenants =
                open(8, keys -> keys.threadsPerKey(2).capacity(50).onReject(RejectHandler.block()));
        AtomicIntegerArray running = new AtomicIntegerArray(3);
        AtomicInteger most = new AtomicInteger();
        for (int i = 0; i < 30_000; i++) {
            int key = i % 3;
            tenants.execute(key, () -> {
                most.accumulateAndGet(running.incrementAndGet(key), Math::max);
                Platform.system().yieldNow();
                running.decrementAndGet(key);
            });
        }
        awaitIdle(pool);

        assertTrue(most.get() <= 2, () -> most + " at once");
        assertEquals(30_000, tenants.stats().completed());
    }

    @Test
    void stagesCountAgainstTheirKeyAndStartInOrderWhicheverEndsFirst() throws Exception {
        KeyedExecutor<Object> tenants = open(1, keys -> keys.threads(100).threadsPerKey(2));
        ConcurrentLinkedQueue<Integer> started = new ConcurrentLinkedQueue<>();
        List<CompletableFuture<Object>> stages = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            int number = i;
            CompletableFuture<Object> stage = new CompletableFuture<>();
            stages.add(stage);
            tenants.composeAsync("a", () -> {
                started.add(number);
                return stage;
            });
        }
        resultOf(tenants.submit("b", NOTHING));
        eventually().until(() -> started.size() == 2);

        stages.get(1).complete(null);

        eventually().until(() -> started.size() == 3);
        resultOf(tenants.submit("b", NOTHING));
        assertEquals(List.of(0, 1, 2), List.copyOf(started));
        assertEquals(3, tenants.pending("a"));
    }

    @Test
    void asItFillsTheHeaviestKeyIsRefusedFirst() {
        KeyedExecutor<Object> tenants = open(1, keys -> keys.threadsPerKey(1).capacity(900));
        Gate gate = fixture.gate();

        assertEquals(800, fill(tenants, "heavy", gate));
        assertEquals(89, fill(tenants, "middle", gate));
        assertEquals(9, fill(tenants, "light", gate));

        assertMentions(
                assertThrows(RejectedExecutionException.class, () -> tenants.execute("heavy", NOTHING)),
                "capacity 900",
                "keys with fewer tasks");
        assertTrue(tenants.tryExecute("new", gate));
        assertTrue(tenants.tryExecute("newer", gate));
        assertFalse(tenants.tryExecute("newest", gate));
        assertEquals(900, tenants.pending());
    }

    @Test
    void withoutThreadsPerKeyOneKeyCanTakeTheWholeCapacity() {
        assertEquals(900, fill(open(1, keys -> keys.capacity(900).capacityPerKey(1_000)), "heavy", fixture.gate()));
    }

    @Test
    void aBlockedHeavyKeyHoldsUpNoOtherAndGoesOnWhenTheCapacityIsRaised() throws Exception {
        KeyedExecutor<Object> tenants =
                open(2, keys -> keys.threadsPerKey(1).capacity(10).onReject(RejectHandler.block()));
        fill(tenants, "heavy", fixture.gate());
        Future<?> blocked = inBackground(() -> tenants.submit("heavy", NOTHING));
        eventually().until(() -> tenants.stats().blockedSubmitters() == 1);

        resultOf(tenants.submit("light", NOTHING));
        assertFalse(blocked.isDone());
        tenants.reconfigure(keys -> keys.capacity(100));

        resultOf(blocked);
    }

    @Test
    void theLimitCanBeChangedWhileTasksWait() throws Exception {
        KeyedExecutor<Object> tenants = open(8, keys -> keys.threadsPerKey(1));
        Gate gate = fixture.gate();
        for (int i = 0; i < 8; i++) {
            tenants.execute("a", gate);
        }
        gate.awaitArrivals(1);

        tenants.reconfigure(Map.of("Threads_Per_Key", " 5 "));

        gate.awaitArrivals(4);
        assertEquals("5", tenants.settings().get("threads-per-key"));
        assertEquals(5, tenants.stats().active());
    }

    @Test
    void underMaxWaitAKeyIsRefusedOnceItsOwnBacklogIsThatLong() throws Exception {
        KeyedExecutor<Object> tenants = open(8, keys -> keys.threadsPerKey(1).maxWait(Duration.ofSeconds(1)));
        Gate first = fixture.gate();
        Gate second = fixture.gate();
        tenants.execute("slow", first);
        tenants.execute("slow", second);
        first.awaitArrivals(1);
        fixture.clock().advance(Duration.ofMillis(100));
        first.open();
        second.awaitArrivals(1);

        assertEquals(10, fill(tenants, "slow", NOTHING));

        assertMentions(
                assertThrows(RejectedExecutionException.class, () -> tenants.execute("slow", NOTHING)),
                "overloaded",
                "wait too long");
        assertEquals(2, tenants.stats().rejections(RejectReason.OVERLOADED));
        resultOf(tenants.submit("other", NOTHING));
    }

    @Test
    void underOverloadTheHeaviestKeyIsRefusedFirstAndNewKeysLast() throws Exception {
        KeyedExecutor<Object> tenants = open(4, keys -> keys.threadsPerKey(4).maxWait(Duration.ofMillis(100)));
        fixture.occupy(task -> tenants.execute("heavy", task), 4);
        eventually().until(() -> {
            tenants.cancelQueued(task -> true);
            fixture.clock().advance(Duration.ofMillis(20));
            return !tenants.tryExecute("heavy", NOTHING);
        });

        assertEquals(1, fill(tenants, "light", NOTHING));
        assertTrue(tenants.tryExecute("new", NOTHING));
        assertTrue(tenants.tryExecute("newer", NOTHING));
        assertFalse(tenants.tryExecute("newest", NOTHING));
        assertEquals(0, tenants.stats().rejections(RejectReason.FULL));
    }

    @Test
    void aKeyThatHasUsedMoreThanItsShareIsForgottenOnceNoKeyHasATask() throws Exception {
        KeyedExecutor<Object> tenants = open(2, keys -> keys.threadsPerKey(1));
        Gate other = fixture.gate();
        tenants.execute("other", other);
        Object key = new Object();
        WeakReference<Object> reference = new WeakReference<>(key);
        resultOf(tenants.submit(key, () -> fixture.clock().advance(Duration.ofSeconds(1))));
        key = null;

        other.open();

        awaitCollected(reference);
    }

    @Test
    void settingsThatContradictEachOtherAreRefused() {
        KeyedExecutor<Object> ordered = open(1, keys -> {});

        assertRefused(keys -> keys.threadsPerKey(0), "threadsPerKey is 0");
        assertRefused(keys -> keys.threadsPerKey(2).afterFailure(AfterFailure.HALT), "threadsPerKey is 2", "HALT");
        assertRefused(keys -> keys.threadsPerKey(1).oldestFirst(true), "oldestFirst is true");
        assertRefused(keys -> keys.maxWait(Duration.ofSeconds(1)), "maxWait is PT1S", "threadsPerKey(1)");
        assertMentions(
                assertThrows(IllegalArgumentException.class, () -> ordered.reconfigure(keys -> keys.threadsPerKey(2))),
                "threadsPerKey is 2",
                "fixed at none");
        assertEquals("none", ordered.settings().get("threads-per-key"));
    }

    private void assertRefused(Consumer<KeyedSettings> settings, String... parts) {
        assertMentions(assertThrows(IllegalArgumentException.class, () -> pool.keyed("bad", settings)), parts);
    }

    @Test
    void aHeavyKeyLeavesRoomUnderThePoolsBoundOnAllLanesToo() throws Exception {
        KeyedExecutor<Object> tenants = fixture.pool(
                        builder -> builder.threads(4).totalLaneCapacity(90))
                .keyed("tenants", keys -> keys.threadsPerKey(1));
        fixture.occupy(task -> tenants.execute("heavy", task), 1);

        assertEquals(80, fill(tenants, "heavy", NOTHING));

        resultOf(tenants.submit("quiet", NOTHING));
    }

    @Test
    void underMaxWaitATaskThatCanStartAtOnceIsAcceptedWhateverBacklogAnotherKeyHas() throws Exception {
        KeyedExecutor<Object> tenants = open(8, keys -> keys.threadsPerKey(4).maxWait(Duration.ofMillis(100)));
        Gate noisy = fixture.occupy(task -> tenants.execute("noisy", task), 4);
        for (int i = 0; i < 100; i++) {
            tenants.execute("noisy", noisy);
        }
        Gate other = fixture.occupy(task -> tenants.execute("other", task), 4);
        eventually().until(() -> {
            fixture.clock().advance(Duration.ofMillis(20));
            return !tenants.tryExecute("noisy", noisy);
        });
        other.open();
        eventually().until(() -> tenants.pending("other") == 0);

        fixture.occupy(task -> tenants.execute("light", task), 4);

        assertEquals(8, tenants.stats().active());
    }

    @Test
    void aBlockedKeyGoesOnWhenTheTasksOfOtherKeysMakeRoom() throws Exception {
        KeyedExecutor<Object> tenants = fixture.build(Sluice.builder("p").threads(10))
                .keyed("tenants", keys -> keys.threadsPerKey(8).capacity(10).onReject(RejectHandler.block()));
        fixture.occupy(task -> tenants.execute("stuck", task), 1);
        Gate others = fixture.occupy(task -> tenants.execute("other", task), 8);
        Future<Future<?>> blocked = inBackground(() -> tenants.submit("stuck", NOTHING));
        eventually().until(() -> tenants.stats().blockedSubmitters() == 1);

        others.open();

        resultOf(resultOf(blocked));
    }
}

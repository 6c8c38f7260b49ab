package dev.sluice.keys;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.awaitCollected;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.inBackground;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Pool;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A key's {@code hashCode} and {@code equals} are users' code, and hold up only the thread that passed the key in. */
@Timeout(60)
class KeyMethodsTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    /** All have one hash, so that they are always compared. */
    private record Key(String name, Runnable onEquals) {
        Key(String name) {
            this(name, NOTHING);
        }

        @Override
        public int hashCode() {
            return 1;
        }

        @Override
        public boolean equals(Object other) {
            onEquals.run();
            return other instanceof Key key && name.equals(key.name);
        }
    }

    private Pool pool;

    private KeyedExecutor<Key> keyed(int perKey) {
        return keyed(perKey, AfterFailure.CONTINUE);
    }

    private KeyedExecutor<Key> keyed(int perKey, AfterFailure afterFailure) {
        pool = fixture.build(Sluice.builder("p").threads(2));
        return pool.keyed("k", keys -> keys.capacityPerKey(perKey).afterFailure(afterFailure));
    }

    @ParameterizedTest
    @ValueSource(ints = {5, Integer.MAX_VALUE})
    void equalsThatBlocksHoldsUpOnlyItsSubmitter(int perKey) throws Exception {
        KeyedExecutor<Key> keyed = keyed(perKey);
        fixture.occupy(task -> keyed.execute(new Key("a"), task), 1);
        Gate comparing = fixture.gate();
        Future<Integer> slow = inBackground(
                () -> keyed.submit(new Key("b", comparing), () -> 1).get());
        comparing.awaitArrivals(1);

        assertEquals(2, keyed.submit(new Key("c"), () -> 2).get());
        comparing.open();
        assertEquals(1, slow.get());
    }

    @ParameterizedTest
    @ValueSource(ints = {5, Integer.MAX_VALUE})
    void equalsMayCallTheExecutorAndRunsOnlyOnItsSubmitter(int perKey) throws Exception {
        KeyedExecutor<Key> keyed = keyed(perKey);
        Gate gate = fixture.occupy(task -> keyed.execute(new Key("a"), task), 1);
        Set<Thread> comparers = ConcurrentHashMap.newKeySet();
        Key key = new Key("a", () -> {
            comparers.add(Thread.currentThread());
            assertEquals(0, keyed.pending(new Key("other")));
        });

        Future<Integer> behind = keyed.submit(key, () -> 1);

        assertFalse(keyed.submit(new Key("b"), behind::isDone).get());
        gate.open();
        assertEquals(1, behind.get());
        assertEquals(Set.of(Thread.currentThread()), comparers);
    }

    @Test
    void keyThatArrivesWhileAnEqualOneIsBeingComparedSharesItsOrder() throws Exception {
        KeyedExecutor<Key> keyed = keyed(Integer.MAX_VALUE);
        pool.pause();
        keyed.execute(new Key("a"), NOTHING);
        Gate comparing = fixture.gate();
        Future<Boolean> slow = inBackground(() -> keyed.tryExecute(new Key("b", comparing), NOTHING));
        comparing.awaitArrivals(1);

        keyed.execute(new Key("b"), NOTHING);
        comparing.open();

        assertTrue(slow.get());
        assertEquals(2, keyed.pending(new Key("b")));
    }

    @Test
    void equalKeysFromManyThreadsNeverOverlap() throws Exception {
        KeyedExecutor<Key> keyed = keyed(Integer.MAX_VALUE);
        Set<String> running = ConcurrentHashMap.newKeySet();
        List<Future<?>> submitters = new ArrayList<>();
        for (int thread = 0; thread < 3; thread++) {
            submitters.add(inBackground(() -> {
                for (int i = 0; i < 1_000; i++) {
                    String name = "key" + i % 3;
                    Future<Boolean> alone = keyed.submit(new Key(name), () -> {
                        boolean first = running.add(name);
                        LockSupport.parkNanos(1);
                        return running.remove(name) && first;
                    });
                    assertTrue(alone.get());
                }
                return null;
            }));
        }
        for (Future<?> submitter : submitters) {
            submitter.get();
        }
    }

    @ParameterizedTest
    @CsvSource({"1, HALT", "2147483647, HALT", "2147483647, CONTINUE"})
    void keyIsLetGoHoweverItsLastTaskEnded(int perKey, AfterFailure afterFailure) throws Exception {
        KeyedExecutor<Key> keyed = keyed(perKey, afterFailure);
        boolean halts = afterFailure == AfterFailure.HALT;
        pool.pause();
        List<WeakReference<Key>> keys = List.of(
                using("ran", key -> keyed.execute(key, NOTHING)),
                using("cancelled", key -> keyed.submit(key, () -> 1).cancel(false)),
                using("asked about", keyed::pending),
                using("null task", key -> assertThrows(NullPointerException.class, () -> keyed.execute(key, null))),
                using("offered twice", key -> {
                    keyed.execute(key, NOTHING);
                    assertEquals(perKey > 1, keyed.tryExecute(key, NOTHING));
                }),
                using("resumed", key -> {
                    pool.resume();
                    assertThrows(
                            ExecutionException.class,
                            keyed.submit(key, () -> List.of().get(0))::get);
                    assertEquals(halts ? Set.of(new Key("resumed")) : Set.of(), keyed.haltedKeys());
                    assertEquals(halts, keyed.resume(new Key("resumed")));
                }));
        awaitIdle(pool);

        keys.forEach(key -> awaitCollected(key));
    }

    private static WeakReference<Key> using(String name, Consumer<Key> use) {
        Key key = new Key(name);
        use.accept(key);
        return new WeakReference<>(key);
    }
}

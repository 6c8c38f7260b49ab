package dev.sluice.keys;

import static dev.sluice.support.Fixture.MINUTE;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.failureOf;
import static dev.sluice.support.Fixture.inBackground;
import static dev.sluice.support.Fixture.resultOf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.AfterFailure;
import dev.sluice.api.Deadlines;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Finding a halted key, retrying it, and keeping it from the room of the others. */
@SuppressWarnings("FutureReturnValueIgnored")
class HaltedKeyTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final Pool pool = fixture.pool(builder -> builder.threads(2).decorator(task -> task));
    private final KeyedExecutor<String> keyed = pool.keyed(
            "keys", settings -> settings.afterFailure(AfterFailure.HALT).capacity(4));
    private final BlockingQueue<Object> halted = new LinkedBlockingQueue<>();
    private final List<String> runs = new CopyOnWriteArrayList<>();

    HaltedKeyTest() {
        pool.addListener(new PoolListener() {
            @Override
            public void keyHalted(Object key) {
                halted.add(key);
            }
        });
    }

    private Object nextHalted() throws InterruptedException {
        return halted.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    private String succeedOnThirdTry() {
        runs.add("try");
        if (runs.size() < 3) {
            throw new IllegalStateException("not yet");
        }
        return "done";
    }

    @ParameterizedTest
    @ValueSource(strings = {"execute", "submit", "supply", "compose"})
    void failedTaskRunsAgainAheadOfItsKeysOthers(String way) throws Exception {
        switch (way) {
            case "execute" -> keyed.execute("a", this::succeedOnThirdTry);
            case "submit" -> keyed.submit("a", (Runnable) this::succeedOnThirdTry);
            case "supply" -> keyed.supplyAsync("a", this::succeedOnThirdTry);
            default -> keyed.composeAsync("a", () -> pool.supplyAsync(this::succeedOnThirdTry));
        }
        Future<?> later = keyed.submit("a", () -> runs.add("later"));
        assertEquals("a", nextHalted());
        assertTrue(pool.dump().toString().contains("HALTED keys of \"p/keys\": a\n"));

        assertMentions(failureOf(keyed.retry("a").orElseThrow()), "not yet");
        assertEquals("a", nextHalted());
        resultOf(keyed.retry("a").orElseThrow());
        resultOf(later);

        assertEquals(List.of("try", "try", "try", "later"), runs);
        assertEquals(Optional.empty(), keyed.retry("a"));
        assertEquals(Map.of(), pool.dump().haltedKeys());
    }

    @Test
    void taskThatOverrunsIsAnnouncedAtOnceAndItsRetryWaitsForItToExit() throws Exception {
        Semaphore exit = new Semaphore(0);
        keyed.submitWithin("a", Deadlines.running(MINUTE), () -> {
            runs.add("began");
            exit.acquireUninterruptibly();
            return runs.add("ended");
        });
        eventually().until(() -> runs.size() == 1);
        fixture.clock().advance(MINUTE);
        assertEquals("a", nextHalted());

        Future<?> again = keyed.retry("a").orElseThrow();
        exit.release(2);
        resultOf(again);
        assertEquals(List.of("began", "ended", "began", "ended"), runs);
    }

    @Test
    void haltedKeysHaveACapacityOfTheirOwn() throws Exception {
        keyed.supplyAsync("a", this::succeedOnThirdTry);
        nextHalted();
        for (int i = 0; i < 4; i++) {
            keyed.execute("a", NOTHING);
        }
        assertMentions(
                assertThrows(RejectedExecutionException.class, () -> keyed.execute("a", NOTHING)),
                "this key is halted");

        Gate gate = fixture.gate();
        for (int i = 0; i < 4; i++) {
            keyed.execute("b", gate);
        }
        assertFalse(keyed.tryExecute("c", NOTHING));
        assertMentions(failureOf(keyed.retry("a").orElseThrow()), "not yet");
    }

    @Test
    void submitterThatWaitsAtAHaltedKeyGoesOnOnceItIsResumed() throws Exception {
        keyed.reconfigure(Map.of("on-reject", "block", "capacity", 1));
        keyed.supplyAsync("a", this::succeedOnThirdTry);
        nextHalted();
        keyed.execute("a", NOTHING);
        Future<?> blocked = inBackground(() -> keyed.submit("a", NOTHING).get());
        eventually().until(() -> keyed.stats().blockedSubmitters() == 1);

        resultOf(keyed.submit("b", NOTHING));
        keyed.resume("a");
        resultOf(blocked);
    }

    @Test
    void retryThatIsRejectedLeavesTheKeyHalted() throws Exception {
        keyed.supplyAsync("a", this::succeedOnThirdTry);
        nextHalted();
        keyed.shutdown();

        assertThrows(RejectedExecutionException.class, () -> keyed.retry("a"));
        assertEquals(Set.of("a"), keyed.haltedKeys());
        assertTrue(keyed.awaitTermination(PATIENCE));
    }

    @Test
    void retryThatIsCancelledSkipsNothing() throws Exception {
        keyed.supplyAsync("a", this::succeedOnThirdTry);
        Future<?> later = keyed.submit("a", NOTHING);
        nextHalted();
        Gate gate = fixture.occupy(pool, 2);
        keyed.retry("a").orElseThrow().cancel(false);
        gate.open();
        awaitIdle(pool);

        assertFalse(later.isDone());
        assertMentions(failureOf(keyed.retry("a").orElseThrow()), "not yet");
    }

    @Test
    void roomThatOneHaltedKeyFreesWakesTheSubmitterOfAnother() throws Exception {
        keyed.reconfigure(Map.of("on-reject", "block", "capacity", 1));
        for (String key : List.of("a", "b")) {
            keyed.supplyAsync(key, this::succeedOnThirdTry);
            nextHalted();
        }
        keyed.execute("b", NOTHING);
        Future<?> blocked = inBackground(() -> keyed.submit("a", NOTHING));
        eventually().until(() -> keyed.stats().blockedSubmitters() == 1);

        keyed.resume("b");
        resultOf(blocked);
    }
}

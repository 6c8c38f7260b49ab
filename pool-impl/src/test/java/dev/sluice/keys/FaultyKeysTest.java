package dev.sluice.keys;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;
import static dev.sluice.support.Fixture.eventually;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.Sluice;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolState;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Keys that change or throw once their submitter has gone, and keyed tasks that are offered twice. */
class FaultyKeysTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    /** A key that its owner reuses, and that throws while it has no name. */
    private static final class Reused {
        volatile @Nullable String name;

        Reused(String name) {
            this.name = name;
        }

        @Override
        public int hashCode() {
            return requireNonNull(name).hashCode();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Reused key && requireNonNull(name).equals(key.name);
        }
    }

    /** Completes a task of {@code key}, and holds its worker in the future's listener until the gate opens. */
    private Gate finishAndLinger(KeyedExecutor<Reused> keyed, Reused key) throws Exception {
        CountDownLatch listening = new CountDownLatch(1);
        ListenableFuture<Boolean> future = keyed.submit(key, () -> listening.await(20, SECONDS));
        return fixture.occupy(
                listener -> {
                    future.addListener(listener, directExecutor());
                    listening.countDown();
                },
                1);
    }

    @Test
    void aKeyThatIsReusedAfterItsResultKeepsItsNewTasksInOrder() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(3));
        KeyedExecutor<Reused> keyed = pool.keyed("k", keys -> keys.capacityPerKey(5));
        Reused key = new Reused("a");
        Gate old = finishAndLinger(keyed, key);
        key.name = "b";
        Gate running = fixture.occupy(task -> keyed.execute(key, task), 1);

        old.open();
        keyed.submit(new Reused("c"), () -> 1).get();
        eventually()
                .until(() -> pool.dump().busy().stream()
                                .mapToInt(busy -> busy.threads().size())
                                .sum()
                        == 1);

        assertEquals(1, keyed.pending(key));
        running.open();
    }

    @Test
    void aKeyThatIsReusedAfterItsResultLosesNoTaskOfItsNewName() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        KeyedExecutor<Reused> keyed = pool.keyed("k", keys -> keys.afterFailure(AfterFailure.HALT));
        Reused halted = new Reused("b");
        assertThrows(ExecutionException.class, keyed.submit(halted, () -> {
            throw new IllegalStateException();
        })::get);
        Future<Integer> waiting = keyed.submit(halted, () -> 1);
        Reused key = new Reused("a");
        Gate old = finishAndLinger(keyed, key);

        key.name = "b";
        assertEquals(1, keyed.pending(halted));
        old.open();
        keyed.resume(halted);

        assertEquals(1, waiting.get(20, SECONDS));
    }

    @Test
    void aKeyThatThrowsOnceItHasAQueueDoesNotBreakShutdown() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        KeyedExecutor<Reused> keyed = pool.keyed("k", keys -> keys.capacityPerKey(5));
        pool.pause();
        Reused key = new Reused("a");
        Future<?> future = keyed.submit(key, () -> 1);
        key.name = null;

        assertEquals(1, keyed.shutdownNow().size());
        assertTrue(future.isCancelled());
        assertEquals(PoolState.TERMINATED, keyed.state());
    }

    @Test
    void aTaskThatIsOfferedAgainForWantOfAThreadDoesNotBlockItsKey() throws Exception {
        AtomicBoolean outOfThreads = new AtomicBoolean(true);
        Pool pool = fixture.build(
                Sluice.builder("p").threads(1).threadFactory(worker -> outOfThreads.get() ? null : new Thread(worker)));
        KeyedExecutor<String> keyed = pool.keyed(
                "k",
                keys -> keys.capacityPerKey(5).onReject(rejection -> {
                    if (!rejection.replaceOldest()) {
                        throw rejection.toException();
                    }
                }));

        assertThrows(RejectedExecutionException.class, () -> keyed.submit("a", () -> 1));
        outOfThreads.set(false);

        assertEquals(2, keyed.submit("a", () -> 2).get(20, SECONDS));
    }
}

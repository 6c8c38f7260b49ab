package dev.sluice.queues;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Labelled;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CancelQueuedTest {

    private record Query(String table, Queue<String> ran) implements Runnable {
        @Override
        public void run() {
            ran.add(table);
        }
    }

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final Queue<String> ran = new LinkedBlockingQueue<>();

    private static boolean isSick(Object task) {
        return task instanceof Query query && query.table.equals("sick");
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#buffering")
    void matchingTasksAreCancelledHoweverTheyWereSubmitted(QueueKind kind) throws Exception {
        Pool pool = fixture.build(Sluice.builder("p")
                .threads(1)
                .queue(kind.create(9))
                .decorator(task -> Labelled.runnable("wrapper", task)));
        Gate gate = fixture.occupy(pool, 1);
        pool.execute(new Query("sick", ran));
        pool.execute(new Query("well", ran));
        Future<?> future = pool.submit(new Query("sick", ran));
        Future<?> completable = pool.runAsync(new Query("sick", ran));
        assertEquals(3, pool.cancelQueued(CancelQueuedTest::isSick));
        assertTrue(future.isCancelled() && completable.isCancelled());
        gate.open();
        awaitIdle(pool);
        assertEquals(List.of("well"), List.copyOf(ran));
        assertEquals(
                List.of(3L, 5L), List.of(pool.stats().cancelled(), pool.stats().submitted()));
        assertEquals(0, gate.interrupts());
    }

    @Test
    void laneCancelsItsOwnAndAPoolThoseOfAllItsLanes() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        Lane lane = pool.lane("lane", settings -> {});
        Lane other = pool.lane("other", settings -> {});
        Gate gate = fixture.occupy(pool, 1);
        List.of(pool, lane, other).forEach(each -> each.execute(new Query("sick", ran)));
        pool.keyed("keyed", settings -> {}).execute("key", new Query("sick", ran));
        assertEquals(1, lane.cancelQueued(task -> true));
        assertEquals(3, pool.cancelQueued(task -> true));
        other.execute(new Query("well", ran));
        gate.open();
        awaitIdle(pool);
        assertEquals(List.of("well"), List.copyOf(ran));
        assertEquals(
                List.of(4L, 1L), List.of(pool.stats().cancelled(), other.stats().cancelled()));
    }

    @Test
    void futureThatSluiceDidNotMakeIsLeft() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        Gate gate = fixture.occupy(pool, 1);
        Future<Integer> foreign = CompletableFuture.supplyAsync(() -> 42, pool);
        assertEquals(0, pool.cancelQueued(task -> true));
        gate.open();
        assertEquals(42, foreign.get());
    }

    @Test
    void roomGoesToABlockedSubmitter() throws Exception {
        Pool pool =
                fixture.build(Sluice.builder("p").threads(1).queueCapacity(1).onReject(RejectHandler.block()));
        fixture.occupy(pool, 1);
        pool.execute(new Query("sick", ran));
        Future<Future<?>> submitter = inBackground(() -> pool.submit(NOTHING));
        eventually().until(() -> pool.stats().blockedSubmitters() == 1);
        assertEquals(1, pool.cancelQueued(CancelQueuedTest::isSick));
        assertFalse(submitter.get().isDone());
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#bounded")
    void taskThatRacesAWorkerIsRunOrCancelledButNotBoth(QueueKind kind) throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(2).queue(kind.create(1_000)));
        long cancelled = 0;
        for (int i = 1; i <= 1_000; i++) {
            pool.execute(new Query("sick", ran));
            cancelled += i % 5 == 0 ? pool.cancelQueued(CancelQueuedTest::isSick) : 0;
        }
        awaitIdle(pool);
        assertEquals(1_000, cancelled + ran.size());
        assertEquals(cancelled, pool.stats().cancelled());
    }
}

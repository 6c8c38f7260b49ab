package dev.sluice.queues;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitCollected;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On a builder's pool, a {@code PriorityBlockingQueue} sees the user's own tasks. */
class PluggedInPriorityQueueTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final List<Integer> order = new CopyOnWriteArrayList<>();

    private abstract static class Ranked implements Comparable<Ranked> {
        final int rank;

        Ranked(int rank) {
            this.rank = rank;
        }

        @Override
        public int compareTo(Ranked other) {
            return Integer.compare(rank, other.rank);
        }
    }

    private final class Chore extends Ranked implements Runnable {
        Chore(int rank) {
            super(rank);
        }

        @Override
        public void run() {
            order.add(rank);
        }
    }

    private final class Question extends Ranked implements Callable<Boolean>, Supplier<Boolean> {
        Question(int rank) {
            super(rank);
        }

        @Override
        public Boolean call() {
            return get();
        }

        @Override
        public Boolean get() {
            return order.add(rank);
        }
    }

    private static BlockingQueue<Runnable> queue(boolean withComparator) {
        return withComparator
                ? new PriorityBlockingQueue<>(1, Comparator.<Object>comparingInt(task -> ((Ranked) task).rank))
                : new PriorityBlockingQueue<>();
    }

    private Pool pool(BlockingQueue<Runnable> queue) {
        return fixture.build(Sluice.builder("p").threads(1).queue(queue));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void ordersByTheUsersTaskUnderSubmitDecoratorsAndTiming(boolean withComparator) throws Exception {
        Pool pool = fixture.build(Sluice.builder("p")
                .threads(1)
                .queue(queue(withComparator))
                .decorator(task -> () -> task.run())
                .deadlines(Deadlines.running(Duration.ofHours(1))));
        pool.addListener(new PoolListener() {
            @Override
            public boolean timesTasks() {
                return true;
            }
        });
        Gate gate = fixture.occupy(pool, 1);
        pool.execute(new Chore(5));
        List<Future<?>> futures = List.of(
                pool.submit(new Chore(2)),
                pool.submit(new Question(4)),
                pool.supplyAsync(new Question(1)),
                pool.runAsync(new Chore(3)));

        gate.open();
        awaitIdle(pool);

        assertEquals(List.of(1, 2, 3, 4, 5), order);
        assertTrue(futures.stream().allMatch(Future::isDone));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTaskThatCannotBeOrderedIsRejectedAndDoesNotPoisonTheQueue(boolean withComparator) throws Exception {
        Pool pool = pool(queue(withComparator));
        Gate gate = fixture.occupy(pool, 1);

        assertMentions(assertThrows(RejectedExecutionException.class, () -> pool.execute(NOTHING)), "cannot order");
        pool.execute(new Chore(2));
        assertThrows(
                RejectedExecutionException.class,
                () -> pool.submit(() -> order.add(0)).get());
        pool.execute(new Chore(1));
        gate.open();
        awaitIdle(pool);

        assertEquals(List.of(1, 2), order);
        assertEquals(2, pool.stats().rejected());
        assertEquals(5, pool.stats().submitted());
    }

    @Test
    void oneTaskSubmittedThriceHasThreeFuturesWithEndingsOfTheirOwn() throws Exception {
        BlockingQueue<Runnable> queue = queue(false);
        Pool pool = pool(queue);
        Gate gate = fixture.occupy(pool, 1);
        Chore chore = new Chore(1);
        List<Future<String>> futures = Stream.of("a", "b", "c")
                .<Future<String>>map(name -> pool.submit(chore, name))
                .toList();

        futures.get(1).cancel(false);
        assertEquals(List.of(chore, chore), List.copyOf(queue));
        gate.open();

        assertEquals("ac", futures.get(0).get() + futures.get(2).get());
        assertEquals(List.of(1, 1), order);
    }

    @Test
    void clearingTheQueueCancelsTheFuturesAndFreesTheTasks() throws Exception {
        BlockingQueue<Runnable> queue = queue(false);
        Pool pool = fixture.build(Sluice.builder("p").threads(2).queue(queue));
        Gate gate = fixture.occupy(pool, 2);
        Future<?> future = pool.submit(new Chore(1));
        pool.execute(new Chore(0));
        Reference<Runnable> plain = new WeakReference<>(queue.peek());

        queue.clear();
        gate.open();

        eventually().until(future::isCancelled);
        awaitCollected(plain);
        assertEquals(List.of(), order);
    }

    @Test
    void aTaskSubmittedAgainAfterAClearCompletesItsNewFuture() throws Exception {
        BlockingQueue<Runnable> queue = queue(false);
        Pool pool = pool(queue);
        Gate gate = fixture.occupy(pool, 1);
        Chore chore = new Chore(1);
        Future<?> cleared = pool.submit(chore);
        queue.clear();

        Future<String> again = pool.submit(chore, "again");
        assertTrue(cleared.isCancelled());
        gate.open();

        assertEquals("again", again.get());
    }

    @Test
    void shutdownNowHandsBackInOrderOfRank() throws Exception {
        Pool pool = pool(queue(false));
        fixture.occupy(pool, 1);
        Future<?> future = pool.submit(new Question(2));
        pool.execute(new Chore(1));

        pool.shutdownNow().forEach(Runnable::run);

        assertTrue(future.isCancelled());
        assertEquals(List.of(1, 2), order);
    }

    @Test
    void workersThatRaceForTasksLoseNoFuture() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(4).queue(queue(false)));
        pool.prestartAllCoreThreads();
        Question same = new Question(1);

        for (Future<Boolean> answer : pool.invokeAll(Collections.nCopies(2_000, same))) {
            assertTrue(answer.get());
        }
        assertEquals(2_000, order.size());
    }
}

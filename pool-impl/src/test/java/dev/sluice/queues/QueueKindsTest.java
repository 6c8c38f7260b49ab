package dev.sluice.queues;

import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Growth;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.Future;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Any {@code BlockingQueue} plugs in. */
class QueueKindsTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    @ParameterizedTest
    @EnumSource
    @Tag("slow")
    void runsEveryTaskExactlyOnce(QueueKind kind) throws Exception {
        int each = 3_000;
        Pool pool = fixture.build(Sluice.builder("p")
                .coreThreads(1)
                .maxThreads(4)
                .growth(Growth.THREADS_FIRST)
                .keepAlive(Duration.ofNanos(1))
                .queue(kind.create(8))
                .onReject(RejectHandler.block()));
        AtomicIntegerArray runs = new AtomicIntegerArray(3 * each);
        List<Future<?>> submitters = new ArrayList<>();
        for (int s = 0; s < 3; s++) {
            int first = s * each;
            submitters.add(inBackground(() -> {
                for (int i = first; i < first + each; i++) {
                    int task = i;
                    pool.execute(() -> runs.incrementAndGet(task));
                }
                return null;
            }));
        }
        for (Future<?> submitter : submitters) {
            submitter.get();
        }
        awaitIdle(pool);

        for (int i = 0; i < runs.length(); i++) {
            assertEquals(1, runs.get(i), "runs of task " + i);
        }
        assertEquals(3L * each, pool.stats().completed());
        assertEquals(3L * each, pool.stats().submitted());
    }

    @ParameterizedTest
    @EnumSource
    void awaitIdleWaitsForTasksThatTasksSubmit(QueueKind kind) throws Exception {
        Pool pool = fixture.build(
                Sluice.builder("p").threads(3).queue(kind.create(8)).onReject(RejectHandler.block()));
        for (int round = 1; round <= 200; round++) {
            AtomicLong left = new AtomicLong(5);
            pool.execute(new Runnable() {
                @Override
                public void run() {
                    if (left.decrementAndGet() > 0) {
                        pool.execute(this);
                    }
                }
            });
            awaitIdle(pool);
            assertEquals(0, left.get());
            assertEquals(5L * round, pool.stats().completed());
        }
        assertTrue(pool.awaitIdle(Duration.ZERO));
    }

    @Test
    void priorityQueueDecidesTheOrder() throws Exception {
        record Ranked(int rank, List<Integer> log) implements Runnable {
            @Override
            public void run() {
                log.add(rank);
            }
        }
        BlockingQueue<Runnable> queue =
                new PriorityBlockingQueue<>(4, Comparator.comparingInt(task -> ((Ranked) task).rank()));
        Pool pool = fixture.build(Sluice.builder("p").threads(1).queue(queue));
        List<Integer> log = new CopyOnWriteArrayList<>();
        Gate gate = fixture.occupy(pool, 1);
        List.of(3, 1, 2).forEach(rank -> pool.execute(new Ranked(rank, log)));

        gate.open();
        awaitIdle(pool);

        assertEquals(List.of(1, 2, 3), log);
        assertSame(queue, ((ThreadPoolExecutor) pool).getQueue());
    }

    @Test
    void delayQueueHoldsATaskUntilItIsDueEvenAfterShutdown() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(2).queue(delayQueue()));
        pool.prestartAllCoreThreads();
        AtomicLong ranAt = new AtomicLong();
        long due = System.nanoTime() + 50_000_000;

        pool.execute(new Due(due, () -> ranAt.set(System.nanoTime())));
        pool.close();

        assertEquals(1, pool.stats().completed());
        assertTrue(ranAt.get() - due >= 0);
    }

    @Test
    void aTaskThatIsNotDueKeepsOneParkedWorkerAndIsHandedBack() throws Exception {
        List<Thread> threads = new CopyOnWriteArrayList<>();
        Pool pool = fixture.build(Sluice.builder("p")
                .coreThreads(0)
                .maxThreads(1)
                .keepAlive(Duration.ZERO)
                .threadFactory(worker -> {
                    threads.add(new Thread(worker));
                    return threads.get(threads.size() - 1);
                })
                .queue(delayQueue()));
        Due inAnHour = new Due(System.nanoTime() + SECONDS.toNanos(3600), Fixture.NOTHING);

        pool.execute(inAnHour);
        eventually().until(() -> threads.get(0).getState() == Thread.State.TIMED_WAITING);

        assertFalse(pool.awaitIdle(Duration.ZERO));
        assertEquals(1, threads.size());
        assertEquals(List.of(inAnHour), pool.shutdownNow());
    }

    @SuppressWarnings("unchecked")
    private static BlockingQueue<Runnable> delayQueue() {
        return (BlockingQueue<Runnable>) (BlockingQueue<?>) new DelayQueue<Due>();
    }

    private record Due(long at, Runnable body) implements Runnable, Delayed {
        @Override
        public void run() {
            body.run();
        }

        @Override
        public long getDelay(TimeUnit unit) {
            return unit.convert(at - System.nanoTime(), NANOSECONDS);
        }

        @Override
        public int compareTo(Delayed other) {
            return Long.signum(at - ((Due) other).at);
        }
    }
}

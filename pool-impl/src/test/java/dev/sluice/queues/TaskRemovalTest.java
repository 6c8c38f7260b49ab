package dev.sluice.queues;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.api.Pool;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tasks that leave the queue other than for a worker: the counts, the room and the waiters all follow. */
class TaskRemovalTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#buffering")
    void removeTakesOneTaskCountsItAndEndsItsFuture(QueueKind kind) throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1).queue(kind.create(9)));
        ThreadPoolExecutor executor = (ThreadPoolExecutor) pool;
        fixture.occupy(pool, 1);
        pool.execute(NOTHING);
        pool.execute(NOTHING);
        Future<?> future = pool.submit(NOTHING);

        assertTrue(executor.remove(NOTHING));
        assertTrue(executor.remove((Runnable) future));
        assertFalse(executor.remove((Runnable) future));

        assertTrue(future.isCancelled());
        assertEquals(
                List.of(2L, 1), List.of(pool.stats().cancelled(), pool.stats().queued()));
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#buffering")
    void aCancelledTaskIsCountedOnceWhetherPurgedOrSkipped(QueueKind kind) throws Exception {
        SluiceExecutor executor = fixture.manage(new SluiceExecutor(1, 1, 0, SECONDS, kind.create(9)));
        Gate gate = fixture.occupy(executor, 1);
        executor.submit(NOTHING).cancel(false);
        executor.submit(NOTHING).cancel(false);
        Future<?> skipped = executor.submit(NOTHING);

        executor.purge();
        assertEquals(2, executor.asPool().stats().cancelled());
        skipped.cancel(false);
        gate.open();
        awaitIdle(executor.asPool());

        assertEquals(3, executor.asPool().stats().cancelled());
    }

    @Test
    void aFutureThatIsCancelledAfterItWasTakenOutIsNotCounted() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        Gate gate = fixture.occupy(pool, 1);
        Future<?> future = pool.submit(NOTHING);

        assertSame(future, ((ThreadPoolExecutor) pool).getQueue().poll());
        future.cancel(false);
        gate.open();

        awaitIdle(pool);
        assertEquals(1, pool.stats().submitted());
    }

    static List<Consumer<BlockingQueue<Runnable>>> waysToEmpty() {
        return List.of(BlockingQueue::clear, queue -> queue.remove(NOTHING), queue -> queue.drainTo(new ArrayList<>()));
    }

    @ParameterizedTest
    @MethodSource("waysToEmpty")
    void emptyingTheQueueOfAPoolWithNoThreadLetsItEnd(Consumer<BlockingQueue<Runnable>> empty) throws Exception {
        SluiceExecutor executor = fixture.manage(
                new SluiceExecutor(1, 1, 0, SECONDS, new SluiceQueue<>(9), (ThreadFactory) worker -> null));
        executor.execute(NOTHING);
        executor.shutdown();
        assertFalse(executor.isTerminated());

        empty.accept(executor.getQueue());

        assertTrue(executor.isTerminated());
    }

    @Test
    void aPoolWhoseWorkersHaveRetiredIsNotIdleWhileATaskWaits() throws Exception {
        SluiceExecutor executor = fixture.manage(new SluiceExecutor(0, 1, 0, SECONDS, new SluiceQueue<>(9)));
        executor.submit(NOTHING).get();
        eventually().until(() -> executor.getPoolSize() == 0);
        executor.setThreadFactory(worker -> null);

        executor.execute(NOTHING);
        assertFalse(executor.asPool().awaitIdle(Duration.ZERO));
        executor.getQueue().clear();
        assertTrue(executor.asPool().awaitIdle(Duration.ZERO));
    }

    @Test
    void aTaskThatLandsAsThePoolShutsDownIsTakenBackAndNotItsEqual() throws Exception {
        record Same(int unused) implements Runnable {
            @Override
            public void run() {}
        }
        Runnable earlier = new Same(1);
        Runnable late = new Same(1);
        AtomicReference<Pool> pool = new AtomicReference<>();
        @SuppressWarnings("serial")
        BlockingQueue<Runnable> queue = new LinkedBlockingQueue<>() {
            @Override
            public boolean offer(Runnable task) {
                if (task == late) {
                    pool.get().shutdown();
                }
                return super.offer(task);
            }
        };
        pool.set(fixture.build(Sluice.builder("p").threads(1).queue(queue)));
        fixture.occupy(pool.get(), 1);
        pool.get().execute(earlier);

        assertMentions(
                assertThrows(RejectedExecutionException.class, () -> pool.get().execute(late)), "shut down");

        assertEquals(1, queue.size());
        assertSame(earlier, queue.peek());
    }

    @Test
    void aSluiceQueueThatTwoExecutorsShareFeedsBothButNoBuilder() throws Exception {
        SluiceQueue<Runnable> shared = new SluiceQueue<>(9);
        for (int i = 0; i < 2; i++) {
            fixture.manage(new SluiceExecutor(1, 1, 0, SECONDS, shared)).prestartCoreThread();
        }
        Gate gate = fixture.gate();

        shared.add(gate);
        shared.add(gate);

        gate.awaitArrivals(2);
        assertThrows(IllegalStateException.class, Sluice.builder("p").queue(shared)::build);
    }
}

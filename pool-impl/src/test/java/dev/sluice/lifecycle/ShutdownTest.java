package dev.sluice.lifecycle;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import dev.sluice.support.RecordingThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class ShutdownTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private Pool single(QueueKind kind) {
        return fixture.build(Sluice.builder("p").threads(1).queue(kind.create(10)));
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#buffering")
    void shutdownDrainsTheQueueAndInterruptsNothing(QueueKind kind) throws Exception {
        Pool pool = single(kind);
        Gate gate = fixture.occupy(pool, 1);
        Future<Boolean> queued = pool.submit(Thread::interrupted);

        pool.shutdown();

        assertEquals(PoolState.SHUTDOWN, pool.state());
        assertFalse(pool.awaitTermination(1, MILLISECONDS));
        gate.open();
        assertFalse(queued.get());
        pool.close();
        assertEquals(0, gate.interrupts());
        assertEquals(PoolState.TERMINATED, pool.state());
    }

    @Test
    void statesOnlyMoveForward() throws Exception {
        Pool pool = single(QueueKind.SLUICE);
        List<PoolState> heard = new CopyOnWriteArrayList<>();
        pool.addListener(new PoolListener() {
            @Override
            public void stateChanged(PoolState state) {
                heard.add(state);
            }
        });
        Semaphore release = new Semaphore(0);
        pool.execute(release::acquireUninterruptibly);

        pool.shutdown();
        pool.shutdownNow();
        pool.shutdown();
        assertEquals(PoolState.STOP, pool.state());
        release.release();
        pool.close();
        pool.shutdownNow();

        assertEquals(List.of(PoolState.SHUTDOWN, PoolState.STOP, PoolState.TERMINATED), heard);
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#bounded")
    void shutdownNowCancelsItsOwnFuturesAndHandsBackTheirWork(QueueKind kind) throws Exception {
        Pool pool = single(kind);
        Gate gate = fixture.occupy(pool, 1);
        Future<String> submitted = pool.submit(() -> "submitted");
        Future<String> supplied = pool.supplyAsync(() -> "supplied");
        FutureTask<String> foreign = new FutureTask<>(() -> "foreign");
        pool.execute(foreign);
        Future<String> waiter = inBackground(submitted::get);

        List<Runnable> unrun = pool.shutdownNow();

        assertInstanceOf(
                CancellationException.class,
                assertThrows(ExecutionException.class, waiter::get).getCause());
        assertTrue(supplied.isCancelled());
        assertSame(foreign, unrun.get(2));
        List<Object> results = new ArrayList<>();
        for (Runnable task : unrun) {
            task.run();
            results.add(((RunnableFuture<?>) task).get());
        }
        assertEquals(List.of("submitted", "supplied", "foreign"), results);
        pool.close();
        assertEquals(1, gate.interrupts());
        PoolStats stats = pool.stats();
        assertEquals(List.of(3L, 0L, 4L), List.of(stats.handedBack(), stats.cancelled(), stats.submitted()));
    }

    @Test
    void shutdownNowEndsInvokeAllAndInvokeAny() throws Exception {
        Pool pool = single(QueueKind.SLUICE);
        fixture.occupy(pool, 1);
        List<Callable<Integer>> tasks = List.of(() -> 1);
        Future<List<Future<Integer>>> all = inBackground(() -> pool.invokeAll(tasks));
        Future<Integer> any = inBackground(() -> pool.invokeAny(tasks));
        eventually().until(() -> pool.stats().queued() == 2);

        pool.shutdownNow();

        assertTrue(all.get().get(0).isCancelled());
        assertInstanceOf(
                ExecutionException.class,
                assertThrows(ExecutionException.class, any::get).getCause());
    }

    @Test
    void anInterruptedCloseStopsThePoolAndEndsItsFuturesOnEitherKindOfPool() throws Exception {
        for (ThreadPoolExecutor executor : List.of(
                (ThreadPoolExecutor) single(QueueKind.SLUICE),
                fixture.manage(new SluiceExecutor(1, 1, 0, SECONDS, new LinkedBlockingQueue<>())))) {
            fixture.occupy(executor, 1);
            Future<?> queued = executor.submit(NOTHING);

            Thread.currentThread().interrupt();
            ((SluiceExecutor) executor).close();

            assertTrue(Thread.interrupted());
            assertTrue(queued.isCancelled());
            assertTrue(executor.isTerminated());
        }
    }

    @Test
    void aTaskMayCloseItsOwnPoolButNotWaitForItToBeIdle() throws Exception {
        Pool pool = single(QueueKind.SLUICE);

        Future<Boolean> idle = pool.submit(() -> pool.awaitIdle(PATIENCE));
        assertMentions(assertThrows(ExecutionException.class, idle::get).getCause(), "wait for itself");
        pool.submit(pool::close).get();

        assertTrue(pool.awaitTermination(PATIENCE));
    }

    @ParameterizedTest
    @EnumSource
    @Tag("slow")
    void aTaskThatRacesWithShutdownRunsIsRejectedOrIsHandedBack(QueueKind kind) throws Exception {
        for (int round = 0; round < 100; round++) {
            RecordingThreads factory = new RecordingThreads();
            Pool pool = fixture.build(
                    Sluice.builder("p").threads(2).queue(kind.create(50)).threadFactory(factory));
            LongAdder ran = new LongAdder();
            CountDownLatch underWay = new CountDownLatch(round + 1);
            Future<Long> submitter = inBackground(() -> {
                long accepted = 0;
                while (!pool.isShutdown()) {
                    accepted += pool.tryExecute(ran::increment) ? 1 : 0;
                    underWay.countDown();
                }
                return accepted;
            });
            underWay.await();

            int handedBack = round % 2 == 0 ? pool.shutdownNow().size() : 0;
            pool.close();

            assertFalse(factory.threads.stream().anyMatch(Thread::isAlive));
            assertEquals(submitter.get(), ran.sum() + handedBack);
        }
    }

    @Test
    void terminationWaitsForTheThreadsThemselves() throws Exception {
        Gate lastWords = fixture.gate();
        Pool pool = fixture.build(Sluice.builder("p")
                .threadFactory(worker -> new Thread(() -> {
                    worker.run();
                    lastWords.run();
                })));
        Thread worker = pool.submit(Thread::currentThread).get();

        pool.shutdown();
        lastWords.awaitArrivals(1);

        assertFalse(pool.awaitTermination(1, MILLISECONDS));
        assertFalse(pool.isTerminated());
        lastWords.open();
        assertTrue(pool.awaitTermination(PATIENCE));
        assertFalse(worker.isAlive());
    }

    @Test
    void shutdownDoesNotWaitForASlowThreadFactory() throws Exception {
        Gate inFactory = fixture.gate();
        Pool pool = fixture.build(Sluice.builder("p").threadFactory(worker -> {
            inFactory.run();
            return new Thread(worker);
        }));
        Future<Future<Boolean>> submitter = inBackground(() -> pool.submit(Thread::interrupted));
        inFactory.awaitArrivals(1);

        assertEquals(List.of(), pool.shutdownNow());
        assertTrue(pool.isTerminated());
        inFactory.open();

        assertMentions(assertThrows(ExecutionException.class, submitter::get).getCause(), "shut down");
    }

    @ParameterizedTest
    @EnumSource
    void awaitIdleWaitsForAFuturesListenersAndLeavesThePoolRunning(QueueKind kind) throws Exception {
        Pool pool = single(kind);
        assertTrue(pool.awaitIdle(Duration.ZERO));
        Gate task = fixture.gate();
        Gate listener = fixture.gate();
        pool.submit(task).addListener(listener, directExecutor());
        Future<Boolean> idle = inBackground(() -> pool.awaitIdle(PATIENCE));

        assertFalse(pool.awaitIdle(1, MILLISECONDS));
        task.open();
        listener.awaitArrivals(1);
        assertFalse(pool.awaitIdle(1, MILLISECONDS));
        listener.open();

        assertTrue(idle.get());
        assertEquals(PoolState.RUNNING, pool.state());
    }
}

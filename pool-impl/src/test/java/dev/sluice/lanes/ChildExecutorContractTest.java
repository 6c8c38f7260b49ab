package dev.sluice.lanes;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitCollected;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.api.DeadlineException;
import dev.sluice.api.Deadlines;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What lanes, priority lanes and keys all promise: their endings, their counts, and the pool's features on top of them. */
class ChildExecutorContractTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private ChildKind.Opened open(ChildKind kind) {
        return kind.open(fixture, Sluice.builder("p"));
    }

    private static void awaitEnd(ChildKind.Opened opened) {
        eventually().until(() -> opened.child().state() == PoolState.TERMINATED);
    }

    @ParameterizedTest
    @EnumSource
    void theChildExecutorAndItsPoolBothCountEveryTask(ChildKind kind) throws Exception {
        ChildKind.Opened opened = open(kind);
        Gate gate = fixture.occupy(opened.executor(), 1);
        opened.submit(() -> 1).cancel(false);
        Future<?> fails = opened.submit(() -> {
            throw new IllegalStateException();
        });
        opened.executor().execute(NOTHING);

        for (PoolStats stats : List.of(opened.child().stats(), opened.pool().stats())) {
            assertEquals(List.of(1, 2, 4L), List.of(stats.active(), stats.queued(), stats.submitted()));
        }
        assertEquals(2, opened.pool().stats().queuedInLanes());
        assertFalse(opened.pool().awaitIdle(Duration.ZERO));
        gate.open();
        assertThrows(ExecutionException.class, fails::get);
        awaitIdle(opened.pool());
        for (PoolStats stats : List.of(opened.child().stats(), opened.pool().stats())) {
            assertEquals(
                    List.of(2L, 1L, 1L, 4L),
                    List.of(stats.completed(), stats.failed(), stats.cancelled(), stats.submitted()));
        }
        assertEquals(3, ((ThreadPoolExecutor) opened.pool()).getCompletedTaskCount());
    }

    @ParameterizedTest
    @EnumSource
    void listenersOfBothHearOfTheTaskAsItWasSubmitted(ChildKind kind) throws Exception {
        ClockProbe clock = fixture.clock();
        ChildKind.Opened opened =
                kind.open(fixture, Internals.builder("p", clock, 4).decorator(task -> () -> task.run()));
        Callable<Object> task = () -> {
            clock.advance(Duration.ofNanos(700));
            throw new IllegalStateException();
        };
        List<String> heard = new CopyOnWriteArrayList<>();
        PoolListener listener = new PoolListener() {
            @Override
            public boolean timesTasks() {
                return true;
            }

            @Override
            public void taskStarted(Object started, long waited) {
                heard.add("waited " + waited + " " + (started == task));
            }

            @Override
            public void taskFinished(Object finished, long ran) {
                heard.add("ran " + ran);
            }

            @Override
            public void taskFailed(Object failed, Throwable failure) {
                heard.add("failed " + (failed == task));
            }
        };
        opened.child().addListener(listener);
        opened.pool().addListener(listener);
        opened.pool().pause();
        Future<?> future = opened.submit(task);
        clock.advance(Duration.ofNanos(200));
        assertEquals(Duration.ofNanos(200), opened.child().stats().oldestWait());
        opened.pool().resume();

        assertThrows(ExecutionException.class, future::get);
        assertEquals(
                List.of("waited 200 true", "waited 200 true", "ran 700", "ran 700", "failed true", "failed true"),
                heard);
    }

    @ParameterizedTest
    @EnumSource
    void aDecoratorWrapsEachTaskOnceWithItsOwnSubmittersContext(ChildKind kind) throws Exception {
        AtomicInteger submits = new AtomicInteger();
        List<Integer> contexts = new CopyOnWriteArrayList<>();
        ChildKind.Opened opened = kind.open(fixture, Sluice.builder("p").decorator(task -> {
            int context = submits.incrementAndGet();
            return () -> {
                contexts.add(context);
                task.run();
            };
        }));

        opened.executor().execute(NOTHING);
        assertTrue(opened.offer().test(NOTHING));
        assertEquals("result", opened.submit(() -> "result").get());

        assertEquals(List.of(1, 2, 3), contexts);
    }

    @ParameterizedTest
    @EnumSource
    void aPauseHoldsBackTheNextTaskOfAThreadThatIsAtWork(ChildKind kind) throws Exception {
        ClockProbe clock = fixture.clock();
        ChildKind.Opened opened = kind.open(fixture, Internals.builder("p", clock, 4));
        Gate gate = fixture.occupy(opened.executor(), 1);
        Future<?> next = opened.submit(() -> 1);

        opened.pool().pause();
        gate.open();
        clock.awaitParked(1);

        assertEquals(1, opened.child().stats().queued());
        opened.pool().resume();
        assertEquals(1, next.get());
    }

    @ParameterizedTest
    @EnumSource
    void thePoolsRunLimitInterruptsOneTaskAndNotItsSuccessor(ChildKind kind) throws Exception {
        ChildKind.Opened opened = open(kind);
        Gate first = fixture.occupy(opened.executor(), 1);
        opened.pool().reconfigure(settings -> settings.deadlines(Deadlines.running(Duration.ofMillis(5))));
        Future<?> overruns = opened.submit(Executors.callable(fixture.gate()));
        opened.pool().reconfigure(settings -> settings.deadlines(Deadlines.none()));
        Future<?> successor = opened.submit(Thread::interrupted);
        first.open();

        assertInstanceOf(
                DeadlineException.class,
                assertThrows(ExecutionException.class, overruns::get).getCause());
        assertEquals(false, successor.get());
    }

    @ParameterizedTest
    @EnumSource
    void aTaskThatLeavesItsInterruptSetDoesNotPassItOn(ChildKind kind) throws Exception {
        ChildKind.Opened opened = open(kind);
        opened.pool().pause();
        opened.executor().execute(() -> Thread.currentThread().interrupt());
        Future<?> next = opened.submit(Thread::interrupted);
        opened.pool().resume();

        assertEquals(false, next.get());
    }

    @ParameterizedTest
    @EnumSource
    void shutdownDrainsTheChildExecutorAndLeavesThePoolRunning(ChildKind kind) throws Exception {
        ChildKind.Opened opened = open(kind);
        List<PoolState> heard = new CopyOnWriteArrayList<>();
        opened.child().addListener(new PoolListener() {
            @Override
            public void stateChanged(PoolState state) {
                heard.add(state);
            }
        });
        Gate gate = fixture.occupy(opened.executor(), 1);
        Future<?> queued = opened.submit(() -> 1);

        opened.shutdown().run();
        assertFalse(opened.offer().test(NOTHING));
        assertEquals(PoolState.SHUTDOWN, opened.child().state());
        gate.open();
        opened.closeable().close();

        assertEquals(1, queued.get());
        assertEquals(0, gate.interrupts());
        assertEquals(List.of(PoolState.SHUTDOWN, PoolState.TERMINATED), heard);
        assertEquals(2, opened.pool().submit(() -> 2).get());
    }

    @ParameterizedTest
    @EnumSource
    void thePoolsShutdownDrainsItsChildExecutors(ChildKind kind) throws Exception {
        ChildKind.Opened opened = open(kind);
        Gate gate = fixture.occupy(opened.executor(), 1);
        Future<?> queued = opened.submit(() -> 1);

        opened.pool().shutdown();
        assertFalse(opened.offer().test(NOTHING));
        gate.open();
        opened.pool().close();

        assertEquals(1, queued.get());
        assertEquals(PoolState.TERMINATED, opened.child().state());
    }

    @ParameterizedTest
    @EnumSource
    void shutdownNowInterruptsAndHandsBackInOrder(ChildKind kind) throws Exception {
        ChildKind.Opened opened = open(kind);
        assertStoppedBy(opened, opened.shutdownNow());
        assertEquals(false, opened.pool().submit(Thread::interrupted).get());
    }

    @ParameterizedTest
    @EnumSource
    void thePoolsShutdownNowReachesItsChildExecutors(ChildKind kind) throws Exception {
        ChildKind.Opened opened = open(kind);
        assertStoppedBy(opened, opened.pool()::shutdownNow);
    }

    private void assertStoppedBy(ChildKind.Opened opened, Supplier<List<Runnable>> stop) throws Exception {
        Gate gate = fixture.occupy(opened.executor(), 1);
        List<String> ran = new CopyOnWriteArrayList<>();
        Future<?> future = opened.submit(() -> ran.add("a"));
        opened.executor().execute(() -> ran.add("b"));

        List<Runnable> unrun = stop.get();
        awaitEnd(opened);

        assertTrue(future.isCancelled());
        assertEquals(1, gate.interrupts());
        assertEquals(List.of(), ran);
        unrun.forEach(Runnable::run);
        assertEquals(List.of("a", "b"), ran);
        assertEquals(2, opened.child().stats().handedBack());
        assertEquals(2, opened.pool().stats().handedBack());
    }

    @ParameterizedTest
    @EnumSource
    void aSecondShutdownNowInterruptsAgain(ChildKind kind) throws Exception {
        ChildKind.Opened opened = open(kind);
        Gate gate = fixture.gate();
        opened.executor().execute(() -> {
            gate.run();
            gate.run();
        });

        for (int i = 0; i < 2; i++) {
            gate.awaitArrivals(1);
            opened.shutdownNow().get();
        }

        awaitEnd(opened);
        assertEquals(2, gate.interrupts());
    }

    @ParameterizedTest
    @EnumSource
    void aTaskMayStopAndCloseItsOwnChildExecutor(ChildKind kind) throws Exception {
        ChildKind.Opened opened = open(kind);

        Future<?> task = opened.submit(() -> {
            opened.shutdownNow().get();
            opened.closeable().close();
            return opened.child().state();
        });

        assertEquals(PoolState.STOP, task.get(PATIENCE.toSeconds(), SECONDS));
        awaitEnd(opened);
    }

    @ParameterizedTest
    @EnumSource
    void withNoThreadATaskIsRejectedAndThePoolStillEnds(ChildKind kind) throws Exception {
        ChildKind.Opened opened = kind.open(fixture, Sluice.builder("p").threadFactory(worker -> null));

        assertMentions(
                assertThrows(
                        RejectedExecutionException.class,
                        () -> opened.executor().execute(NOTHING)),
                "could not start a thread");

        assertEquals(1, opened.child().stats().submitted());
        assertTrue(opened.pool().awaitIdle(Duration.ZERO));
        opened.pool().shutdown();
        assertTrue(opened.pool().isTerminated());
    }

    @ParameterizedTest
    @EnumSource
    void aChildExecutorWorksAgainOnceThreadsCanBeStarted(ChildKind kind) throws Exception {
        ChildKind.Opened opened = kind.open(fixture, Sluice.builder("p").threadFactory(worker -> null));
        assertFalse(opened.offer().test(NOTHING));

        ((ThreadPoolExecutor) opened.pool()).setThreadFactory(Thread::new);

        assertEquals(1, opened.submit(() -> 1).get());
    }

    @ParameterizedTest
    @EnumSource
    void getQueueShowsNoTokenAndClearingItStrandsNothing(ChildKind kind) throws Exception {
        ChildKind.Opened opened = open(kind);
        BlockingQueue<Runnable> queue = ((ThreadPoolExecutor) opened.pool()).getQueue();
        opened.pool().pause();
        Future<?> waiting = opened.submit(() -> 1);

        assertEquals(0, queue.size());
        assertNull(queue.peek());
        assertNull(queue.poll());
        assertEquals(0, queue.toArray().length);
        assertEquals(0, queue.drainTo(new ArrayList<>()));
        assertFalse(queue.removeIf(task -> true));
        queue.clear();

        opened.pool().resume();
        assertEquals(1, waiting.get());
    }

    @ParameterizedTest
    @EnumSource
    void thePoolsRemoveAndPurgeReachItsChildExecutors(ChildKind kind) throws Exception {
        ChildKind.Opened opened = open(kind);
        ThreadPoolExecutor pool = (ThreadPoolExecutor) opened.pool();
        Gate gate = fixture.occupy(opened.executor(), 1);
        opened.executor().execute(NOTHING);
        opened.executor().execute(NOTHING);
        assertTrue(pool.remove(NOTHING));
        assertEquals(1, opened.child().stats().queued());
        assertTrue(pool.remove(NOTHING));
        assertFalse(pool.remove(gate));

        Future<?> own = opened.submit(() -> 1);
        FutureTask<?> foreign = new FutureTask<>(() -> 1);
        opened.executor().execute(foreign);
        foreign.cancel(false);
        pool.purge();
        assertEquals(1, opened.child().stats().queued());
        assertTrue(pool.remove((Runnable) own));

        assertTrue(own.isCancelled());
        assertEquals(4, opened.child().stats().cancelled());
    }

    @ParameterizedTest
    @EnumSource
    void thePoolsCancelQueuedReachesItsChildExecutors(ChildKind kind) throws Exception {
        ChildKind.Opened opened = open(kind);
        Gate gate = fixture.occupy(opened.executor(), 1);
        Callable<Object> unwanted = () -> 1;
        Future<?> cancelled = opened.submit(unwanted);
        Future<?> kept = opened.submit(() -> 2);

        assertEquals(1, opened.pool().cancelQueued(task -> task == unwanted));
        gate.open();

        assertTrue(cancelled.isCancelled());
        assertEquals(2, kept.get());
    }

    @ParameterizedTest
    @EnumSource
    void anIdleChildExecutorKeepsNoFinishedTask(ChildKind kind) throws Exception {
        ChildKind.Opened opened = open(kind);
        Runnable task = new AtomicInteger()::incrementAndGet;
        Reference<Runnable> reference = new WeakReference<>(task);
        opened.executor().execute(task);
        task = null;

        awaitIdle(opened.pool());
        awaitCollected(reference);
    }
}

package dev.sluice.lanes;

import static dev.sluice.support.Fixture.HOUR;
import static dev.sluice.support.Fixture.MINUTE;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertTerminates;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static dev.sluice.support.Fixture.resultOf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.api.Growth;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.Priority;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.ScheduledPool;
import dev.sluice.internal.lane.LaneDispatcher;
import dev.sluice.internal.worker.WorkerHandle;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Lanes, keys and timers leave the pool's own rules for growth, capacity and order as they are. */
class ChildExecutorIsolationTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ClockProbe clock = fixture.clock();
    private final List<String> order = new CopyOnWriteArrayList<>();

    private Runnable noting(String name) {
        return () -> order.add(name);
    }

    private ScheduledPool backloggedAtCore() throws InterruptedException {
        ScheduledPool pool = fixture.scheduled(
                builder -> builder.coreThreads(4).maxThreads(200).growth(Growth.QUEUE_FIRST));
        Gate gate = fixture.occupy(pool, 4);
        for (int i = 0; i < 1_000; i++) {
            pool.execute(gate);
        }
        return pool;
    }

    @Test
    void aChildExecutorsTaskBehindABacklogGetsOneThreadAndReleasesIt() throws Exception {
        ScheduledPool pool = backloggedAtCore();
        Lane lane = pool.lane("l", settings -> {});
        KeyedExecutor<String> keys = pool.keyed("k", settings -> {});
        List<Supplier<Future<?>>> ways = List.of(
                () -> lane.submit(NOTHING),
                () -> keys.submit("a", () -> 1),
                () -> pool.schedule(NOTHING, Duration.ZERO));

        for (Supplier<Future<?>> way : ways) {
            resultOf(way.get());
            eventually().until(() -> pool.stats().threads() == 4);
        }

        assertEquals(
                List.of(5, 1_000),
                List.of(pool.stats().largestThreads(), pool.stats().queued()));
    }

    @Test
    void laneTasksThatNeedEachOtherGetAThreadEachBehindABacklog() throws Exception {
        ScheduledPool pool = backloggedAtCore();
        Lane lane = pool.lane("l", settings -> {});
        Gate gate = fixture.gate();
        pool.pause();
        for (int i = 0; i < 10; i++) {
            lane.execute(gate);
        }
        pool.resume();

        gate.awaitArrivals(10);
        eventually().until(() -> pool.stats().threads() == 14);
        assertEquals(1_000, pool.stats().queued());
    }

    @Test
    void waitingLanesTakeNoCapacity() throws Exception {
        Pool pool = fixture.pool(builder -> builder.queueCapacity(10));
        fixture.occupy(pool, 1);
        for (int i = 0; i < 10; i++) {
            pool.lane("l" + i, settings -> {}).execute(NOTHING);
        }

        for (int i = 0; i < 9; i++) {
            pool.execute(NOTHING);
        }
        assertTrue(((ThreadPoolExecutor) pool).getQueue().offer(NOTHING));
        assertFalse(pool.tryExecute(NOTHING));
        assertFalse(((ThreadPoolExecutor) pool).getQueue().offer(NOTHING));
    }

    @Test
    void aSubmitterNeverParksBesideRoomThatALaneHad() throws Exception {
        Pool pool = fixture.pool(builder -> builder.queueCapacity(1).onReject(RejectHandler.block()));
        fixture.occupy(pool, 1);
        pool.pause();
        Future<?> inLane = pool.lane("l", settings -> {}).submit(NOTHING);
        Future<?> first = resultOf(inBackground(() -> pool.submit(NOTHING)));
        Future<?> second = inBackground(() -> pool.submit(NOTHING));
        eventually().until(() -> pool.stats().blockedSubmitters() == 1);

        inLane.cancel(false);
        first.cancel(false);

        resultOf(second);
        assertEquals(1, pool.stats().queued());
    }

    @Test
    void evictionPassesAWaitingLaneAndLeavesItsPlace() throws Exception {
        Pool pool = fixture.pool(builder -> builder.queueCapacity(2).onReject(RejectHandler.discardOldest()));
        Gate gate = fixture.occupy(pool, 1);
        pool.lane("l", settings -> {}).execute(noting("lane"));
        for (int i = 0; i < 50; i++) {
            pool.execute(noting("task " + i));
        }
        gate.open();

        awaitIdle(pool);
        assertEquals(List.of("lane", "task 48", "task 49"), order);
    }

    @Test
    void overdueTimersStartBeforeALaterTask() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        Gate gate = fixture.occupy(pool, 1);
        for (int i = 0; i < 5; i++) {
            pool.schedule(
                    () -> {
                        order.add("timer");
                        clock.advance(Duration.ofMillis(1));
                    },
                    MINUTE);
        }
        clock.advance(HOUR);
        eventually().until(() -> pool.stats().scheduled() == 0);
        pool.execute(noting("task"));
        gate.open();

        eventually().until(() -> order.size() == 6);
        assertEquals("task", order.get(5));
    }

    @Test
    void aFixedRateTimerKeepsItsRateUnderAStandingBacklog() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        AtomicInteger runs = new AtomicInteger();
        AtomicInteger left = new AtomicInteger(1_000);
        Runnable slow = new Runnable() {
            @Override
            public void run() {
                clock.advance(Duration.ofMillis(10));
                if (left.decrementAndGet() > 0) {
                    pool.execute(this);
                }
            }
        };
        pool.pause();
        pool.scheduleAtFixedRate(
                () -> {
                    if (left.get() > 0 && runs.incrementAndGet() == 1) {
                        clock.advance(Duration.ofMillis(
                                50)); // It is late from now on, and so does not race the timer thread.
                    }
                },
                Duration.ZERO,
                Duration.ofMillis(50));
        for (int i = 0; i < 50; i++) {
            pool.execute(slow);
        }
        pool.resume();

        eventually().until(() -> left.get() <= 0);
        // Ten seconds have 200 runs, and those of the last half second are still behind the backlog.
        assertTrue(runs.get() >= 189, () -> runs + " runs");
    }

    @Test
    void closingTheNormalPriorityLeavesThePoolWorking() throws Exception {
        Pool pool = fixture.pool(Sluice.Builder::priorities);
        try (Lane normal = pool.priority(Priority.NORMAL)) {
            assertEquals(List.of(), normal.shutdownNow());
        }

        assertEquals("ran", resultOf(pool.submit(() -> "ran")));
        pool.shutdown();
        assertTerminates(pool.priority(Priority.NORMAL));
    }

    /** A signal comes late if a worker that was awake has run the task already, and has retired since. */
    @Test
    void aLateSignalThatFindsNoThreadDoesNotKeepThePoolFromEnding() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        LaneDispatcher dispatcher = new LaneDispatcher(Internals.core(pool), new LaneDispatcher.Tasks() {
            @Override
            public boolean hasTask() {
                return false;
            }

            @Override
            public int limit() {
                return 1;
            }

            @Override
            public boolean runNext(WorkerHandle worker) {
                return false;
            }
        });
        ((ThreadPoolExecutor) pool).setThreadFactory(body -> null);

        dispatcher.signal();
        pool.shutdown();

        assertTerminates(pool);
    }
}

package dev.sluice.lanes;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.api.Growth;
import dev.sluice.api.Lane;
import dev.sluice.api.LaneSettings;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolState;
import dev.sluice.api.RejectHandler;
import dev.sluice.internal.util.Platform;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Flood;
import dev.sluice.support.Gate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Named executors on one pool's threads. {@link ChildExecutorContractTest} has what they share with priority lanes and keys. */
class LanesTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private Pool pool(int threads) {
        return fixture.build(Sluice.builder("p").threads(threads));
    }

    @Test
    void lanesRunOnThePoolsThreadsUnderNamesOfTheirOwn() throws Exception {
        Pool pool = pool(1);
        Lane lane = pool.lane("reports", settings -> {});

        assertEquals("p/reports", lane.name());
        assertEquals(65_536, lane.config().queueCapacity());
        assertSame(
                pool.submit(Thread::currentThread).get(),
                lane.submit(Thread::currentThread).get());
    }

    @Test
    void aLaneAtItsLimitLeavesTheOtherThreadsFree() throws Exception {
        Pool pool = pool(3);
        Lane narrow = pool.lane("narrow", lane -> lane.threads(2).queueCapacity(1));
        Gate gate = fixture.occupy(narrow, 2);
        Future<Integer> waiting = narrow.submit(() -> 1);

        assertFalse(narrow.tryExecute(NOTHING));
        assertEquals(2, pool.lane("other", lane -> {}).submit(() -> 2).get());
        assertEquals(3, pool.submit(() -> 3).get());
        assertFalse(waiting.isDone());
        gate.open();
        assertEquals(1, waiting.get());
    }

    @Test
    void limitsHoldAndCountsAddUpUnderLoad() throws Exception {
        Pool pool =
                fixture.build(Sluice.builder("p").coreThreads(0).maxThreads(5).keepAlive(Duration.ofNanos(1)));
        List<Future<Integer>> excesses = new ArrayList<>();
        for (int limit : List.of(1, 2, 3)) {
            Lane lane = pool.lane(
                    "l" + limit,
                    settings -> settings.threads(limit).queueCapacity(4).onReject(RejectHandler.block()));
            AtomicInteger running = new AtomicInteger();
            AtomicInteger excess = new AtomicInteger();
            excesses.add(inBackground(() -> {
                for (int i = 0; i < 300; i++) {
                    lane.execute(() -> {
                        excess.accumulateAndGet(running.incrementAndGet() - limit, Math::max);
                        Platform.system().yieldNow();
                        running.decrementAndGet();
                    });
                }
                lane.close();
                assertEquals(300, lane.stats().completed());
                return excess.get();
            }));
        }

        for (Future<Integer> excess : excesses) {
            assertEquals(0, excess.get());
        }
        awaitIdle(pool);
        assertEquals(900, pool.stats().submitted());
    }

    @Test
    void aLaneWithNoQueueNeverRejectsACallerThatHasItsResult() throws Exception {
        Lane lane = pool(2).lane("l", settings -> settings.threads(1).queueCapacity(0));
        for (int i = 0; i < 500; i++) {
            assertEquals(1, lane.submit(() -> 1).get());
        }
    }

    @Test
    void tasksThatNeedEachOtherGrowEvenAQueueFirstPool() throws Exception {
        Pool pool =
                fixture.build(Sluice.builder("p").coreThreads(1).maxThreads(4).growth(Growth.QUEUE_FIRST));
        Lane lane = pool.lane("l", settings -> {});
        CyclicBarrier barrier = new CyclicBarrier(4);

        for (Future<Integer> met : lane.invokeAll(Collections.<Callable<Integer>>nCopies(4, barrier::await))) {
            met.get();
        }

        assertEquals(4, pool.stats().largestThreads());
    }

    @Test
    void busyLanesAlternateTaskByTask() throws Exception {
        assertEquals("abababaaa", orderOfTwoLanes(6, 3, Duration.ofNanos(20_000)));
    }

    @Test
    void tinyTasksShareATimeSliceOfAtMost64() throws Exception {
        assertEquals("a".repeat(64) + "bb" + "a".repeat(6), orderOfTwoLanes(70, 2, Duration.ZERO));
    }

    private String orderOfTwoLanes(int ofA, int ofB, Duration each) throws InterruptedException {
        ClockProbe clock = fixture.clock();
        Pool pool = fixture.build(Internals.builder("p", clock, 4).threads(1));
        Gate gate = fixture.occupy(pool, 1);
        List<String> order = new CopyOnWriteArrayList<>();
        for (String name : List.of("a", "b")) {
            Lane lane = pool.lane(name, settings -> {});
            for (int i = name.equals("a") ? ofA : ofB; i > 0; i--) {
                lane.execute(() -> {
                    order.add(name);
                    clock.advance(each);
                });
            }
        }
        gate.open();
        awaitIdle(pool);
        return String.join("", order);
    }

    @Test
    void anEndlessFloodStarvesNeitherAnotherLaneNorThePool() throws Exception {
        Pool pool = pool(1);
        Lane flooded = pool.lane("flooded", lane -> {});
        Flood.start(flooded);

        assertEquals(1, pool.lane("quiet", lane -> {}).submit(() -> 1).get());
        assertEquals(2, pool.submit(() -> 2).get());
    }

    @Test
    void aFloodedPoolDoesNotStarveALane() throws Exception {
        Pool pool = pool(1);
        Flood.start(pool);

        assertEquals(1, pool.lane("quiet", lane -> {}).submit(() -> 1).get());
    }

    @Test
    void shutdownNowInterruptsOnlyThatLanesTasks() throws Exception {
        Pool pool = pool(3);
        Lane stopped = pool.lane("stopped", lane -> {});
        Gate own = fixture.occupy(stopped, 1);
        Gate ofOtherLane = fixture.occupy(pool.lane("other", lane -> {}), 1);
        Gate ofPool = fixture.occupy(pool, 1);

        stopped.shutdownNow();
        assertTrue(stopped.awaitTermination(PATIENCE));
        ofOtherLane.open();
        ofPool.open();
        awaitIdle(pool);

        assertEquals(List.of(1, 0, 0), List.of(own.interrupts(), ofOtherLane.interrupts(), ofPool.interrupts()));
    }

    @Test
    void aLaneWithNoLimitOfItsOwnFollowsAResize() throws Exception {
        Pool pool = pool(1);
        Lane lane = pool.lane("l", settings -> {});
        Gate gate = fixture.occupy(lane, 1);
        lane.execute(gate);

        pool.reconfigure(settings -> settings.threads(2));
        gate.awaitArrivals(1);
        assertEquals(2, lane.config().maxThreads());

        Future<Integer> queued = lane.submit(() -> 1);
        pool.reconfigure(settings -> settings.threads(1));
        gate.open();
        assertEquals(1, queued.get());
        eventually().until(() -> pool.stats().threads() == 1);
        assertEquals(0, gate.interrupts());
    }

    @Test
    void aLaneThatWaitsForAThreadTakesNoPlaceInThePoolsQueue() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1).queueCapacity(2));
        fixture.occupy(pool, 1);
        Lane lane = pool.lane("l", settings -> {});
        IntStream.range(0, 10).forEach(i -> lane.execute(NOTHING));

        assertTrue(pool.tryExecute(NOTHING));
        assertTrue(pool.tryExecute(NOTHING));
        assertFalse(pool.tryExecute(NOTHING));
        assertTrue(pool.lane("late", settings -> {}).tryExecute(NOTHING));
    }

    @Test
    void aFullLaneCanSpillIntoAnother() throws Exception {
        Pool pool = pool(2);
        Lane spare = pool.lane("spare", lane -> {});
        Lane main = pool.lane(
                "main", lane -> lane.threads(1).queueCapacity(0).onReject(rejection -> rejection.forwardTo(spare)));
        fixture.occupy(main, 1);

        assertEquals(1, main.submit(() -> 1).get());
        assertEquals(1, main.stats().forwarded());
        assertEquals(1, spare.stats().completed());
    }

    @Test
    void aLaneIsAWholeExecutorService() throws Exception {
        Lane lane = pool(2).lane("l", settings -> settings.threads(1));

        assertEquals(1, lane.invokeAny(List.<Callable<Integer>>of(() -> 1)));
        assertEquals(2, lane.submit(NOTHING, 2).get());
        assertEquals(
                4, lane.supplyAsync(() -> 3).thenApplyAsync(n -> n + 1, lane).get());
        assertFalse(lane.isShutdown());
        lane.close();
        assertTrue(lane.isShutdown() && lane.isTerminated());
    }

    @Test
    void lanesWorkOnAPoolWithNoQueueAndOnASluiceExecutor() throws Exception {
        Pool constructed = fixture.manage(new SluiceExecutor(1, 1, 0, SECONDS, new SluiceQueue<>(1)))
                .asPool();
        for (Pool pool : List.of(fixture.manage(Sluice.cached("p")), constructed)) {
            Lane lane = pool.lane("l", settings -> settings.threads(1));
            Gate gate = fixture.occupy(lane, 1);
            Future<Integer> queued = lane.submit(() -> 1);
            gate.open();
            assertEquals(1, queued.get());
        }
    }

    @Test
    void aNameIsTakenUntilItsLaneHasEnded() {
        Pool pool = pool(1);
        Lane first = pool.lane("l", lane -> {});

        assertMentions(assertThrows(IllegalArgumentException.class, () -> pool.keyed("l", keys -> {})), "p/l");
        first.close();
        assertEquals(PoolState.RUNNING, pool.lane("l", lane -> {}).state());
    }

    @Test
    void aLaneOfAPoolThatIsShutDownIsBornEnded() {
        Pool pool = pool(1);
        pool.shutdown();
        Lane lane = pool.lane("l", settings -> {});

        assertTrue(lane.isTerminated());
        assertFalse(lane.tryExecute(NOTHING));
    }

    @Test
    void whatCannotWorkIsRejectedWhenTheLaneIsOpened() {
        Pool pool = pool(1);
        Map<String, Consumer<LaneSettings>> mistakes = Map.of(
                "threads is 0", lane -> lane.threads(0),
                "queueCapacity is -1", lane -> lane.queueCapacity(-1),
                "never an oldest task", lane -> lane.queueCapacity(0).onReject(RejectHandler.discardOldest()));
        mistakes.forEach((message, mistake) ->
                assertMentions(assertThrows(IllegalArgumentException.class, () -> pool.lane("l", mistake)), message));
        assertThrows(IllegalArgumentException.class, () -> pool.lane(" ", lane -> {}));

        Pool foreign = fixture.build(Sluice.builder("f").threads(1).queue(new LinkedBlockingQueue<>()));
        assertMentions(
                assertThrows(IllegalStateException.class, () -> foreign.lane("l", lane -> {})), "built-in queue");
        assertMentions(
                assertThrows(IllegalStateException.class, () -> foreign.keyed("k", keys -> {})), "built-in queue");
    }
}

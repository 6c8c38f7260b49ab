package dev.sluice.virtual;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.api.Growth;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.ScheduledPool;
import dev.sluice.support.CapturedLog;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.RecordingThreads;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The mode of {@code virtualThreads()}, on platform threads, so that it is tested on Java 17 too. */
class ThreadPerTaskTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final RecordingThreads threads = new RecordingThreads();

    private Sluice.Builder capped(int cap) {
        return Internals.threadPerTask(Sluice.builder("p"))
                .coreThreads(0)
                .maxThreads(cap)
                .growth(Growth.THREADS_FIRST)
                .threadFactory(threads);
    }

    private static void assertEachHasItsOwnThread(Function<Callable<Thread>, Future<Thread>> submit) throws Exception {
        List<Future<Thread>> futures = new ArrayList<>();
        for (int i = 0; i < 50; i++) {
            futures.add(submit.apply(Thread::currentThread));
        }
        Set<Thread> distinct = new HashSet<>();
        for (Future<Thread> future : futures) {
            distinct.add(future.get());
        }
        assertEquals(50, distinct.size());
    }

    @Test
    void noThreadRunsTwoTasksOfAnyKind() throws Exception {
        ScheduledPool pool = fixture.manage(capped(2).buildScheduled());
        Lane lane = pool.lane("l", settings -> settings.threads(1));
        KeyedExecutor<String> keyed = pool.keyed("k", settings -> {});

        assertEachHasItsOwnThread(pool::submit);
        assertEachHasItsOwnThread(lane::submit);
        assertEachHasItsOwnThread(task -> keyed.submit("key", task));
        assertEachHasItsOwnThread(task -> pool.schedule(task, 0, SECONDS));
    }

    @Test
    void noThreadRunsTwoTasksOfAPluggedInQueue() throws Exception {
        assertEachHasItsOwnThread(fixture.build(capped(2).queue(new LinkedBlockingQueue<>()))::submit);
    }

    @Test
    void noThreadIsKeptEvenAsACoreThread() throws Exception {
        Pool pool = fixture.build(capped(3).coreThreads(3));
        fixture.occupy(pool, 3).open();

        eventually().until(() -> threads.alive().isEmpty());

        PoolStats stats = pool.stats();
        assertEquals(List.of(0, 3), List.of(stats.threads(), stats.largestThreads()));
        assertEquals(List.of(3L, 3L), List.of(stats.threadsStarted(), stats.threadsRetired()));
        assertEquals(0, ((ThreadPoolExecutor) pool).prestartAllCoreThreads());
    }

    @Test
    void aBacklogRunsAtTheCapAndNeverAboveIt() throws Exception {
        Pool pool = fixture.build(capped(3));
        Gate first = fixture.occupy(pool, 3);
        Gate second = fixture.gate();
        for (int i = 0; i < 5; i++) {
            pool.execute(second);
        }

        first.open();
        second.awaitArrivals(3);

        assertEquals(
                List.of(3, 2),
                List.of(pool.stats().largestThreads(), pool.stats().queued()));
    }

    @Test
    void underQueueFirstTheThreadsThatAFullQueueEarnedGoOnToDrainIt() throws Exception {
        Pool pool = fixture.build(
                capped(2).coreThreads(1).growth(Growth.QUEUE_FIRST).queueCapacity(2));
        Gate first = fixture.occupy(pool, 1);
        Gate queued = fixture.gate();
        pool.execute(queued);
        pool.execute(queued);
        pool.execute(first);
        first.awaitArrivals(1);

        first.open();

        queued.awaitArrivals(2);
        assertEquals(0, pool.stats().queued());
    }

    @Test
    void tasksQueuedInAPauseGetTheirThreadsWhenItEnds() throws Exception {
        Pool pool = fixture.build(capped(3));
        Gate running = fixture.occupy(pool, 1);
        pool.pause();
        Gate later = fixture.gate();
        for (int i = 0; i < 3; i++) {
            pool.execute(later);
        }
        running.open();
        eventually().until(() -> pool.stats().completed() == 1);
        assertEquals(3, pool.stats().queued());

        pool.resume();

        later.awaitArrivals(3);
    }

    @Test
    void aSuccessorThatFailsToStartIsStartedOnceTheErrorHasPassed() throws Exception {
        AtomicInteger failures = new AtomicInteger();
        Pool pool = fixture.build(capped(1).threadFactory(body -> {
            if (failures.getAndDecrement() > 0) {
                throw new OutOfMemoryError("no thread");
            }
            return new Thread(body);
        }));
        Gate gate = fixture.occupy(pool, 1);
        Future<String> queued = pool.submit(() -> "ran");
        failures.set(5);

        CapturedLog log = fixture.captureLog();
        gate.open();

        assertEquals("ran", queued.get());
        assertTrue(log.messages().contains("Pool \"p\": could not start a thread"));
    }

    @Test
    void terminationWaitsForEveryThread() {
        Pool pool = fixture.build(capped(4));
        for (int i = 0; i < 100; i++) {
            pool.execute(NOTHING);
        }

        pool.close();

        assertEquals(100, pool.stats().completed());
        assertEquals(List.of(), List.copyOf(threads.alive()));
    }

    @Test
    void aLaneGetsAsManyStartsAsItsTokenWaitedBehind() throws Exception {
        Pool pool = fixture.build(capped(1));
        Lane lane = pool.lane("l", settings -> settings.threads(1));
        Gate gate = fixture.occupy(pool, 1);
        StringBuilder order = new StringBuilder(); // One task runs at a time.
        Runnable own = () -> order.append('p');
        for (int i = 0; i < 3; i++) {
            pool.execute(own);
        }
        for (int i = 0; i < 4; i++) {
            lane.execute(() -> order.append('l'));
        }
        for (int i = 0; i < 3; i++) {
            pool.execute(own);
        }

        gate.open();
        awaitIdle(pool);

        assertEquals("ppplllpppl", order.toString());
    }

    @Test
    void underQueueFirstAThreadForALaneLeavesNoneForThePoolsOwnTasks() throws Exception {
        Pool pool = fixture.build(
                capped(5).coreThreads(1).growth(Growth.QUEUE_FIRST).queueCapacity(10));
        Lane lane = pool.lane("l", settings -> settings.threads(1));
        Gate gate = fixture.occupy(pool, 1);
        pool.execute(gate);

        lane.submit(NOTHING).get();

        eventually().until(() -> threads.alive().size() == 1);
        assertEquals(1, pool.stats().queued());
    }

    @Test
    void aBlockedSubmitterOfASynchronousQueueIsWokenByAPermit() throws Exception {
        Pool pool = fixture.build(capped(1).queue(new SynchronousQueue<>()).onReject(RejectHandler.block()));
        Gate gate = fixture.occupy(pool, 1);
        Thread submitter = new Thread(() -> pool.execute(NOTHING));
        submitter.start();
        eventually().until(() -> submitter.getState() == Thread.State.WAITING); // With no timeout to fall back on.

        gate.open();

        eventually().until(() -> pool.stats().completed() == 2);
    }
}

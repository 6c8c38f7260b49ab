package dev.sluice.queues;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.internal.queue.SegmentedQueue;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.wait.ContentionBackoff;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A submit never parks for speed, and one switch stops every spin. */
class SpinningTest {

    private static final int SUBMITTERS = 4;
    private static final int TASKS_EACH = 10_000;
    private static final int CAPACITY = SUBMITTERS * TASKS_EACH;

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final RecordingPlatform platform = new RecordingPlatform();

    enum Route {
        POOL,
        LANE,
        KEY;

        /** Submits by {@code execute} and {@code tryExecute} alike. */
        List<Executor> in(Pool pool) {
            return switch (this) {
                case POOL -> List.of(pool, task -> assertTrue(pool.tryExecute(task)));
                case LANE -> {
                    Lane lane =
                            pool.lane("lane", settings -> settings.threads(2).queueCapacity(CAPACITY));
                    yield List.of(lane, task -> assertTrue(lane.tryExecute(task)));
                }
                case KEY -> {
                    KeyedExecutor<Integer> keys = pool.keyed("keys", settings -> settings.capacity(CAPACITY));
                    yield List.of(task -> keys.execute(1, task), task -> assertTrue(keys.tryExecute(2, task)));
                }
            };
        }
    }

    private Sluice.Builder builder() {
        return Internals.builder("p", platform, SegmentedQueue.LONGEST_SEGMENT)
                .threads(2)
                .queueCapacity(CAPACITY);
    }

    /** Returns the threads that submitted. */
    private Set<Thread> flood(Pool pool, List<Executor> ways) throws Exception {
        Set<Thread> submitters = ConcurrentHashMap.newKeySet();
        List<FutureTask<Boolean>> floods = IntStream.range(0, SUBMITTERS)
                .mapToObj(submitter -> inBackground(() -> {
                    for (int i = 0; i < TASKS_EACH; i++) {
                        ways.get(i % ways.size()).execute(NOTHING);
                    }
                    return submitters.add(Thread.currentThread());
                }))
                .toList();
        for (FutureTask<Boolean> flood : floods) {
            assertTrue(flood.get());
        }
        awaitIdle(pool);
        return submitters;
    }

    @ParameterizedTest
    @EnumSource
    void contendingSubmittersNeverPark(Route route) throws Exception {
        Pool pool = fixture.build(builder());
        Set<Thread> submitters = flood(pool, route.in(pool));

        submitters.retainAll(platform.parkers);
        assertEquals(Set.of(), submitters);
    }

    @ParameterizedTest
    @EnumSource
    void withSpinningOffNothingSpinsOrStandsBy(Route route) throws Exception {
        Pool pool = fixture.build(builder().spinning(false));
        flood(pool, route.in(pool));
        pool.submit(NOTHING).get();

        assertEquals(0, platform.asked.get());
    }

    @Test
    void anExecutorsSwitchReachesTheQueueThatItWasGiven() throws Exception {
        SluiceQueue<Runnable> queue = Internals.queue(10, SegmentedQueue.LONGEST_SEGMENT, platform);
        SluiceExecutor executor = fixture.manage(new SluiceExecutor(1, 1, 0, SECONDS, queue));
        executor.setSpinning(false);
        for (int i = 0; i < 100; i++) {
            executor.submit(NOTHING).get();
        }
        awaitIdle(executor.asPool());
        assertEquals(0, platform.asked.get());

        executor.setSpinning(true);
        Fixture.eventually().untilAsserted(() -> {
            executor.submit(NOTHING).get();
            assertNotEquals(0, platform.asked.get());
        });
    }

    @Test
    void aWorkerThatHasSharedTheLockOfTheKeysThroughASliceOfTinyTasksBacksOff() throws Exception {
        Pool pool = fixture.build(builder());
        Gate first = fixture.occupy(pool, 1);
        Gate second = fixture.occupy(pool, 1);
        Gate firstInMidSlice = fixture.gate();
        Gate secondHasEndedATask = fixture.gate();
        KeyedExecutor<Integer> keys = pool.keyed("keys", settings -> settings.capacity(CAPACITY));
        for (int key = 0; key < 100; key++) {
            keys.execute(key, key == 20 ? firstInMidSlice : key == 23 ? secondHasEndedATask : NOTHING);
        }
        first.open();
        firstInMidSlice.awaitArrivals(1);
        second.open();
        secondHasEndedATask.awaitArrivals(1);
        platform.spins.clear();
        firstInMidSlice.open();

        Fixture.eventually().until(() -> platform.spins.contains((long) ContentionBackoff.PAUSE));
    }

    /**
     * Parks for real, and allows spinning however many processors there are. Its clock moves only when it is read, so
     * that every task looks tiny.
     */
    private static final class RecordingPlatform implements Platform {
        final Set<Thread> parkers = ConcurrentHashMap.newKeySet();
        final Set<Long> spins = ConcurrentHashMap.newKeySet();
        private final AtomicLong now = new AtomicLong();

        /** Every spin and back-off first asks whether it can spin. */
        final AtomicInteger asked = new AtomicInteger();

        @Override
        public boolean canSpin() {
            asked.incrementAndGet();
            return true;
        }

        @Override
        public void spinFor(long nanos) {
            spins.add(nanos);
            Platform.system().spinFor(nanos);
        }

        @Override
        public void park(Object blocker, long nanos) {
            parkers.add(Thread.currentThread());
            Platform.system().park(blocker, nanos);
        }

        @Override
        public long nanoTime() {
            return now.addAndGet(10);
        }

        @Override
        public void unpark(Thread thread) {
            Platform.system().unpark(thread);
        }

        @Override
        public void yieldNow() {
            Platform.system().yieldNow();
        }
    }
}

package dev.sluice.stats;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.inBackground;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.RejectReason;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Statistics and listeners. */
class ObservationTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ClockProbe clock = fixture.clock();
    private final List<String> timings = new CopyOnWriteArrayList<>();

    private final PoolListener timer = new PoolListener() {
        @Override
        public boolean timesTasks() {
            return true;
        }

        @Override
        public void taskStarted(Object task, long waitedNanos) {
            timings.add("waited " + waitedNanos);
        }

        @Override
        public void taskFinished(Object task, long ranNanos) {
            timings.add("ran " + ranNanos);
        }
    };

    @Test
    void everyEndingIsCountedAndTheyAddUp() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1).queueCapacity(2));
        pool.submit(NOTHING).get();
        assertThrows(ExecutionException.class, pool.submit(() -> List.of().get(0))::get);
        PoolStats earlier = pool.stats();
        fixture.occupy(pool, 1);
        pool.submit(NOTHING).cancel(false);
        pool.execute(NOTHING);
        pool.execute(NOTHING);
        pool.tryExecute(NOTHING);
        pool.reconfigure(settings -> settings.onReject(RejectHandler.discard()));
        pool.execute(NOTHING);
        pool.reconfigure(settings -> settings.onReject(rejection -> rejection.forwardTo(Runnable::run)));
        pool.execute(NOTHING);
        PoolStats busy = pool.stats();
        assertEquals(List.of(1, 2, 9L), List.of(busy.active(), busy.queued(), busy.submitted()));

        pool.shutdownNow();
        pool.close();

        PoolStats last = pool.stats();
        assertEquals(
                List.of(2L, 1L, 1L, 0L, 1L, 1L, 1L, 2L),
                List.copyOf(last.endings().values()));
        assertEquals(9, last.submitted());
        PoolStats since = last.minus(earlier);
        assertEquals(
                List.of(7L, 1L, 0L, 3L, 0L, 1L),
                List.of(
                        since.submitted(),
                        since.completed(),
                        since.failed(),
                        since.rejections(RejectReason.FULL),
                        since.threadsStarted(),
                        since.threadsRetired()));
    }

    @Test
    void aTaskIsCountedByTheTimeItsResultIsThere() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(2));
        for (int i = 1; i <= 5_000; i++) {
            pool.submit(NOTHING).get();
            PoolStats stats = pool.stats();
            assertEquals(List.of((long) i, 0), List.of(stats.completed(), stats.active()));
        }
    }

    @Test
    void statisticsCanBeReadWhileThePoolIsLocked() throws Exception {
        Gate inStart = fixture.gate();
        Pool pool = fixture.build(Sluice.builder("p").threadFactory(worker -> new Thread(worker) {
            @Override
            public synchronized void start() {
                inStart.run();
                super.start();
            }
        }));
        inBackground(() -> pool.submit(NOTHING));
        inStart.awaitArrivals(1);

        assertEquals(1, pool.stats().threads());
        assertTrue(pool.toString().contains("pool size = 1"));
        inStart.open();
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#bounded")
    void aTimingListenerHearsTheWaitAndTheRun(QueueKind kind) throws Exception {
        Pool pool = fixture.build(Internals.builder("p", clock, 4).threads(1).queue(kind.create(9, clock)));
        Gate gate = fixture.occupy(pool, 1);
        pool.execute(NOTHING);
        pool.addListener(timer);
        pool.submit(() -> clock.advance(Duration.ofNanos(30)));
        pool.execute(NOTHING);

        clock.advance(Duration.ofNanos(500));
        gate.open();
        awaitIdle(pool);

        String plainWait = kind == QueueKind.SLUICE ? "waited 530" : "waited -1";
        assertEquals(List.of("waited -1", "ran 0", "waited 500", "ran 30", plainWait, "ran 0"), timings);
    }

    @Test
    void withItsTimingListenerGoneAPoolStopsReadingTheClock() throws Exception {
        Pool pool = fixture.build(Internals.builder("p", clock, 4).threads(1));
        pool.addListener(timer);
        pool.submit(NOTHING).get();
        pool.removeListener(timer);
        long reads = clock.reads();

        pool.submit(NOTHING).get();

        assertEquals(List.of("waited 0", "ran 0"), timings);
        assertEquals(reads, clock.reads());
    }

    @Test
    void aListenerHearsOfThreadsAndRejections() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1).queueCapacity(0));
        Set<Object> heard = ConcurrentHashMap.newKeySet();
        pool.addListener(new PoolListener() {
            @Override
            public void threadStarted(Thread thread) {
                heard.add("started " + thread.getName());
            }

            @Override
            public void threadRetired(Thread thread) {
                heard.add("retired " + thread.getName());
            }

            @Override
            public void taskRejected(Object task, RejectReason reason) {
                heard.add(List.of(task, reason));
            }
        });

        Gate gate = fixture.occupy(pool, 1);
        pool.tryExecute(NOTHING);
        gate.open();
        pool.close();
        assertThrows(RejectedExecutionException.class, () -> pool.submit(NOTHING));

        assertEquals(
                Set.of(
                        "started p-1",
                        "retired p-1",
                        List.of(NOTHING, RejectReason.FULL),
                        List.of(NOTHING, RejectReason.SHUTDOWN)),
                heard);
    }
}

package dev.sluice.diagnostics;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.awaitCollected;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Futures;
import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Labelled;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolDump;
import dev.sluice.api.RejectHandler;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DumpTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    /** Waits for a dump in which this many threads are busy, and all of them at rest in a task. */
    static PoolDump settled(Pool pool, int threads) {
        return eventually()
                .until(
                        pool::dump,
                        dump -> dump.busy().stream()
                                        .filter(group -> group.state() != Thread.State.RUNNABLE)
                                        .filter(group -> group.stack().stream().anyMatch(DumpTest::isWait))
                                        .mapToInt(group -> group.threads().size())
                                        .sum()
                                == threads);
    }

    private static boolean isWait(StackTraceElement frame) {
        return frame.getMethodName().matches("await|lockInterruptibly|enter");
    }

    private static void assertShows(PoolDump dump, String... parts) {
        for (String part : parts) {
            assertTrue(dump.toString().contains(part), () -> "no '" + part + "' in:\n" + dump);
        }
    }

    @Test
    void tasksGoByLabelOrOwnClassAndNeverByAWrapper() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p")
                .threads(1)
                .decorator(task -> Labelled.runnable("wrapper", task))
                .deadlines(Deadlines.running(Duration.ofHours(1))));
        Gate gate = fixture.occupy(pool, 1);
        pool.execute(gate);
        List<Future<?>> futures = List.of(
                pool.submit(gate),
                pool.runAsync(gate),
                pool.submit(Labelled.callable("invoice", () -> 1)),
                pool.supplyAsync(Labelled.supplier("invoice", () -> 2)),
                pool.submit(() -> 3));
        PoolDump dump = settled(pool, 1);
        assertEquals(Map.of("dev.sluice.support.Gate", 1), dump.busy().get(0).tasks());
        assertShows(
                dump,
                "Queued: 3 x dev.sluice.support.Gate, 2 x invoice, 1 x a lambda in dev.sluice.diagnostics.DumpTest\n");
        assertTrue(futures.stream().noneMatch(Future::isDone));
    }

    @Test
    void runningTaskIsSeenThroughTheWrappersOfOtherLibraries() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(3));
        Gate gate = fixture.gate();
        pool.execute(new FutureTask<>(gate, 1));
        assertNotNull(CompletableFuture.runAsync(gate, pool));
        assertNotNull(Futures.submit(gate, pool));
        gate.awaitArrivals(3);
        assertNotNull(CompletableFuture.runAsync(gate, pool));
        PoolDump dump = settled(pool, 3);
        dump.busy()
                .forEach(group -> assertEquals(
                        Set.of("dev.sluice.support.Gate"), group.tasks().keySet()));
        assertEquals(Map.of("a task inside a CompletableFuture", 1), dump.queued());
    }

    @Test
    void threadsAreGroupedByStackHoweverTheirTasksCame() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(5));
        Gate gate = fixture.gate();
        pool.execute(() -> descend(100, gate));
        pool.execute(gate);
        assertNotNull(pool.submit(gate));
        pool.execute(Labelled.runnable("report", gate));
        gate.awaitArrivals(4);
        pool.prestartCoreThread();
        PoolDump dump = settled(pool, 4);
        PoolDump.Busy largest = dump.busy().get(0);
        assertEquals(2, dump.busy().size());
        assertEquals(Set.of("p-2", "p-3", "p-4"), Set.copyOf(largest.threads()));
        assertEquals(
                "dev.sluice.support.Gate", Iterables.getLast(largest.stack()).getClassName());
        assertShows(
                dump,
                "4 of 5 threads busy",
                "3 threads WAITING: 2 x dev.sluice.support.Gate, 1 x report",
                " frames\n",
                "DumpTest.lambda$");
        assertFalse(dump.toString().contains("Unsafe"), dump::toString);
    }

    private static void descend(int depth, Runnable bottom) {
        if (depth == 0) {
            bottom.run();
        } else {
            descend(depth - 1, bottom);
        }
    }

    private static void enter(Object monitor, Runnable inside) {
        synchronized (monitor) {
            inside.run();
        }
    }

    @Test
    void ownerOfAMonitorIsShownWithItsStack() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(2));
        Object monitor = new Object();
        Gate gate = fixture.gate();
        new Thread(() -> enter(monitor, gate), "hog").start();
        gate.awaitArrivals(1);
        IntStream.range(0, 2).forEach(i -> pool.execute(() -> enter(monitor, NOTHING)));
        PoolDump dump = eventually().until(pool::dump, taken -> taken.toString().contains("2 threads BLOCKED"));
        assertShows(
                dump, "waiting for the lock java.lang.Object@", "held by \"hog\"", "at dev.sluice.support.Gate.run");
        assertEquals(List.of(), dump.deadlocks());
    }

    @Test
    void ownerOfALockIsShown() {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        try {
            pool.execute(() -> {
                lock.lock();
                try {
                    assertTrue(lock.isHeldByCurrentThread());
                } finally {
                    lock.unlock();
                }
            });
            eventually()
                    .until(() -> pool.dump().busy().stream()
                            .anyMatch(group -> Thread.currentThread().getName().equals(group.owner())));
            assertShows(pool.dump(), "waiting for the lock java.util.concurrent.locks.ReentrantLock");
        } finally {
            lock.unlock();
        }
    }

    @Test
    void lanesAreShownWithTheirTasks() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(2));
        Lane lane = pool.lane("reports", settings -> settings.threads(1).queueCapacity(1));
        Gate gate = fixture.occupy(lane, 1);
        lane.execute(Labelled.runnable("monthly", gate));
        assertFalse(lane.tryExecute(gate));
        pool.pause();
        assertShows(
                settled(pool, 1),
                "RUNNING and PAUSED",
                "Lane \"p/reports\": 1 running, 1 queued; rejections: 1 full",
                "Queued: 1 x monthly",
                ": 1 x dev.sluice.support.Gate");
    }

    @Test
    void poolThatCouldGrowButWillNotSaysWhy() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").coreThreads(1).maxThreads(8));
        Gate gate = fixture.occupy(pool, 1);
        assertFalse(pool.dump().toString().contains("Note:"));
        pool.execute(gate);
        assertShows(pool.dump(), "Note: under queue-first", "core-threads=1; max-threads=8; keep-alive=1m;");
    }

    @Test
    void usersTextStaysText() throws Exception {
        String name = "100% \"a,b\"=c";
        Pool pool = fixture.build(Sluice.builder(name).threads(1));
        fixture.occupy(pool, 1);
        pool.execute(Labelled.runnable("{0} %s\nDEADLOCK: none", NOTHING));
        class Broken implements Runnable, Labelled {
            @Override
            public void run() {}

            @Override
            public String label() {
                throw new IllegalStateException();
            }

            @Override
            public String toString() {
                return fail("a dump must not call this");
            }
        }
        pool.execute(new Broken());
        assertShows(
                settled(pool, 1),
                "Pool \"" + name + "\" is RUNNING",
                "threads: " + name + "-1",
                "{0} %s?DEADLOCK: none",
                "Broken (its label() threw java.lang.IllegalStateException)");
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#buffering")
    void sluiceExecutorNamesATaskThatOutlivesItsCancelledFuture(QueueKind kind) throws Exception {
        SluiceExecutor executor = fixture.manage(new SluiceExecutor("old", 1, 1, 0, SECONDS, kind.create(4)));
        Gate gate = fixture.gate();
        Future<?> running = executor.submit(gate);
        gate.awaitArrivals(1);
        assertNotNull(executor.submit(gate));
        running.cancel(false);
        assertShows(
                settled(executor.asPool(), 1),
                "\"old\"",
                "Queued: 1 x dev.sluice.support.Gate",
                "WAITING: 1 x dev.sluice.support.Gate");
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void virtualThreadsAreGroupedToo() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").settings(Map.of("virtual-threads", "on")));
        fixture.occupy(pool, 20);
        PoolDump dump = eventually().until(pool::dump, taken -> taken.toString().contains("20 threads WAITING"));
        assertShows(
                dump, "20 x dev.sluice.support.Gate", " and 10 more\n    at java.util.concurrent.CountDownLatch.await");
    }

    @Test
    void dumpOfAPoolUnderLoadShowsOnlyItsTasks() throws Exception {
        Pool pool =
                fixture.build(Sluice.builder("p").threads(2).queueCapacity(64).onReject(RejectHandler.block()));
        Lane lane = pool.lane("lane", settings -> settings.queueCapacity(64).onReject(RejectHandler.block()));
        AtomicBoolean over = new AtomicBoolean();
        Future<?> load = inBackground(() -> {
            while (!over.get()) {
                pool.execute(NOTHING);
                assertNotNull(lane.submit(NOTHING));
            }
            return null;
        });
        try {
            for (int i = 0; i < 50; i++) {
                PoolDump dump = pool.dump();
                assertEquals(List.of(), dump.deadlocks());
                assertTrue(
                        Set.of("a lambda in dev.sluice.support.Fixture", "a task whose future has ended")
                                .containsAll(dump.queued().keySet()),
                        dump::toString);
            }
        } finally {
            over.set(true);
        }
        load.get();
    }

    @Test
    void livePoolsAreListedByNameUntilTheyEnd() {
        Pool built = fixture.build(Sluice.builder("listed-b"));
        SluiceExecutor executor =
                fixture.manage(new SluiceExecutor("listed-a", 1, 1, 0, SECONDS, new SluiceQueue<>(1)));
        Supplier<List<Pool>> listed = () -> Sluice.pools().stream()
                .filter(pool -> pool.name().startsWith("listed-"))
                .toList();
        assertEquals(List.of(executor.asPool(), built), listed.get());
        executor.close();
        assertEquals(List.of(built), listed.get());
    }

    @Test
    void poolsCanBeListedWhileOthersComeAndGo() throws Exception {
        Pool steady = fixture.build(Sluice.builder("steady"));
        Future<?> churn = inBackground(() -> {
            IntStream.range(0, 2_000)
                    .forEach(i -> Sluice.builder("brief").build().close());
            return null;
        });
        while (!churn.isDone()) {
            assertTrue(Sluice.pools().contains(steady));
        }
        churn.get();
    }

    @Test
    void listDoesNotKeepAnUnreferencedPool() {
        awaitCollected(new WeakReference<>(Sluice.builder("unreferenced").build()));
    }
}

package dev.sluice.errors;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.RejectReason;
import dev.sluice.support.CapturedLog;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import dev.sluice.support.RecordingThreads;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tasks, hooks, listeners, queues and thread factories that go wrong, and interrupts. */
class FailuresTest {

    @SuppressWarnings("StaticAssignmentOfThrowable") // Known by identity; its stack trace is of no interest.
    private static final RuntimeException FAILURE = new IllegalStateException("planned");

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final RecordingThreads factory = new RecordingThreads();

    private static void fail() {
        throw FAILURE;
    }

    @Test
    void aFailureIsCountedAndHeardOnceAndTheWorkerLives() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1).threadFactory(factory));
        List<Object> heard = new CopyOnWriteArrayList<>();
        pool.addListener(new PoolListener() {
            @Override
            public void taskFailed(Object task, Throwable failure) {
                heard.add(List.of(task, failure));
            }
        });
        Runnable failing = FailuresTest::fail;

        pool.submit(failing);
        pool.runAsync(failing);
        pool.execute(failing);
        awaitIdle(pool);

        assertEquals(Collections.nCopies(3, List.of(failing, FAILURE)), heard);
        assertEquals(3, pool.stats().failed());
        assertEquals(List.of(FAILURE), factory.uncaught);
        assertEquals(factory.threads, List.of(pool.submit(Thread::currentThread).get()));
    }

    @Test
    void aSluiceExecutorCountsAFailedFutureToo() {
        SluiceExecutor executor = fixture.manage(new SluiceExecutor(1, 1, 0, SECONDS, new LinkedBlockingQueue<>()));

        assertThrows(ExecutionException.class, executor.submit(FailuresTest::fail)::get);

        assertEquals(1, executor.asPool().stats().failed());
    }

    @Test
    void aHookThatThrowsFailsTheFutureAndTheWorkerLives() throws Exception {
        SluiceExecutor executor = fixture.manage(new SluiceExecutor(1, 1, 0, SECONDS, new SluiceQueue<>(9), factory) {
            @Override
            protected void beforeExecute(Thread thread, Runnable task) {
                fail();
            }
        });

        for (ExecutorService service : List.of(executor, executor.asPool())) {
            assertSame(
                    FAILURE,
                    assertThrows(ExecutionException.class, service.submit(NOTHING)::get)
                            .getCause());
        }

        awaitIdle(executor.asPool());
        assertEquals(List.of(FAILURE, FAILURE), factory.uncaught);
        assertEquals(1, factory.threads.size());
    }

    enum BrokenFactory implements ThreadFactory {
        RETURNS_NULL,
        THROWS,
        RETURNS_A_STARTED_THREAD,
        RUNS_OUT_OF_MEMORY;

        @Override
        public Thread newThread(Runnable worker) {
            return switch (this) {
                case RETURNS_NULL -> null;
                case THROWS -> throw FAILURE;
                case RETURNS_A_STARTED_THREAD -> {
                    Thread thread = new Thread(worker);
                    thread.start();
                    yield thread;
                }
                case RUNS_OUT_OF_MEMORY ->
                    new Thread(worker) {
                        @Override
                        public synchronized void start() {
                            throw new OutOfMemoryError("unable to create native thread");
                        }
                    };
            };
        }
    }

    @ParameterizedTest
    @EnumSource
    void withNoThreadTheTaskIsRejectedWithTheCause(BrokenFactory broken) throws Exception {
        for (int core : List.of(0, 1)) {
            for (QueueKind kind : QueueKind.values()) {
                Pool pool = fixture.build(Sluice.builder("p")
                        .coreThreads(core)
                        .maxThreads(1)
                        .queue(kind.create(5))
                        .onReject(RejectHandler.block())
                        .threadFactory(broken));
                AtomicBoolean ran = new AtomicBoolean();

                CapturedLog log = fixture.captureLog();
                Throwable thrown =
                        assertThrows(RejectedExecutionException.class, () -> pool.execute(() -> ran.set(true)));
                assertMentions(thrown, "could not start a thread");
                assertNotNull(thrown.getCause());
                assertFalse(pool.tryExecute(() -> ran.set(true)));
                assertEquals(
                        broken == BrokenFactory.RETURNS_NULL ? 0 : 1,
                        log.messages().size());

                PoolStats stats = pool.stats();
                assertEquals(
                        List.of(0, 0, 0L), List.of(stats.largestThreads(), stats.queued(), stats.threadsStarted()));
                assertEquals(2, stats.rejections(RejectReason.NO_THREAD));
                awaitIdle(pool);
                pool.close();
                assertFalse(ran.get());
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void withALiveWorkerTheTaskIsQueuedAndThePoolRecovers(BrokenFactory broken) throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(2).queueCapacity(1));
        Gate gate = fixture.occupy(pool, 1);
        ((ThreadPoolExecutor) pool).setThreadFactory(broken);

        CapturedLog log = fixture.captureLog();
        Future<String> queued = pool.submit(() -> "ran");
        assertNotNull(assertThrows(RejectedExecutionException.class, () -> pool.execute(NOTHING))
                .getCause());
        gate.open();
        assertEquals("ran", queued.get());
        assertTrue(log.messages().size() <= 1);

        ((ThreadPoolExecutor) pool).setThreadFactory(factory);
        fixture.occupy(pool, 2);
        assertEquals(2, pool.stats().threadsStarted());
    }

    @Test
    void aPrestartedThreadThatFailsToStartIsNotRoom() throws Exception {
        Pool pool = fixture.build(
                Sluice.builder("p").threads(1).queueCapacity(0).threadFactory(BrokenFactory.RUNS_OUT_OF_MEMORY));
        CapturedLog log = fixture.captureLog();
        assertThrows(OutOfMemoryError.class, pool::prestartCoreThread);
        assertEquals(1, log.messages().size());
        ((ThreadPoolExecutor) pool).setThreadFactory(factory);

        fixture.occupy(pool, 1);

        assertFalse(pool.tryExecute(NOTHING));
    }

    @Test
    void aFactoryThatSubmitsToItsOwnPoolDoesNotRecurse() throws Exception {
        AtomicReference<Pool> pool = new AtomicReference<>();
        AtomicInteger calls = new AtomicInteger();
        pool.set(fixture.build(Sluice.builder("p").threads(2).threadFactory(worker -> {
            calls.incrementAndGet();
            pool.get().tryExecute(NOTHING);
            return new Thread(worker);
        })));

        fixture.occupy(pool.get(), 2);

        assertEquals(2, calls.get());
    }

    @Test
    @Tag("slow")
    void aFactoryMayNeedALockThatAnotherSubmitterHolds() throws Exception {
        Object shared = new Object();
        CountDownLatch inFactory = new CountDownLatch(1);
        Pool pool = fixture.build(Sluice.builder("p").threads(1).threadFactory(worker -> {
            inFactory.countDown();
            synchronized (shared) {
                return new Thread(worker);
            }
        }));
        Future<Future<String>> other;

        synchronized (shared) {
            other = inBackground(() -> pool.submit(() -> "other"));
            inFactory.await();
            assertEquals("holder", pool.submit(() -> "holder").get());
        }

        assertEquals("other", other.get().get());
        assertEquals(1, pool.stats().threadsStarted());
    }

    @Test
    void aBlockedSubmitterParksWhileThreadsFailToStart() throws Exception {
        ClockProbe clock = fixture.clock();
        Pool pool = fixture.build(
                Internals.builder("p", clock, 4).threads(2).queueCapacity(0).onReject(RejectHandler.block()));
        Gate gate = fixture.occupy(pool, 1);
        ((ThreadPoolExecutor) pool).setThreadFactory(BrokenFactory.RETURNS_NULL);

        Future<Future<String>> submitter = inBackground(() -> pool.submit(() -> "ran"));
        clock.awaitParked(1);
        gate.open();

        assertEquals("ran", submitter.get().get());
    }

    @Test
    void aWorkerWhoseQueueThrowsGoesOn() throws Exception {
        AtomicBoolean failOnce = new AtomicBoolean(true);
        @SuppressWarnings("serial")
        BlockingQueue<Runnable> faulty = new LinkedBlockingQueue<>() {
            @Override
            public Runnable poll() {
                if (failOnce.getAndSet(false)) {
                    fail();
                }
                return super.poll();
            }
        };
        Pool pool = fixture.build(Sluice.builder("p").threads(1).queue(faulty).threadFactory(factory));
        Gate gate = fixture.occupy(pool, 1);
        Future<String> queued = pool.submit(() -> "ran");

        gate.open();

        assertEquals("ran", queued.get());
        eventually().until(() -> factory.uncaught.equals(List.of(FAILURE)));
        assertEquals(1, pool.stats().threads());
    }

    @ParameterizedTest
    @EnumSource
    @Tag("slow")
    void theNextTaskStartsWithItsInterruptFlagClear(QueueKind kind) throws Exception {
        Pool pool = fixture.build(
                Sluice.builder("p").threads(1).queue(kind.create(10)).onReject(RejectHandler.block()));
        for (int i = 0; i < 1_000; i++) {
            pool.execute(() -> Thread.currentThread().interrupt());
            assertFalse(pool.submit(Thread::interrupted).get());

            Future<?> ending = pool.submit(NOTHING);
            Future<Boolean> next = pool.submit(Thread::interrupted);
            ending.cancel(true);
            assertFalse(next.get());
        }
    }

    @Test
    void aListenerThatThrowsIsLoggedAndStopsNothing() throws Exception {
        String name = "100% \"a,b\"=c {0}";
        Pool pool = fixture.build(Sluice.builder(name).threads(1).queueCapacity(0));
        AtomicInteger heard = new AtomicInteger();
        for (Runnable reaction : List.<Runnable>of(FailuresTest::fail, heard::incrementAndGet)) {
            pool.addListener(new PoolListener() {
                @Override
                public void threadStarted(Thread thread) {
                    reaction.run();
                }
            });
        }

        CapturedLog log = fixture.captureLog();
        assertEquals(
                name + "-1", pool.submit(() -> Thread.currentThread().getName()).get());
        assertTrue(log.messages().get(0).startsWith("Pool \"" + name + "\": listener"));

        assertEquals(1, heard.get());
        pool.shutdown();
        assertMentions(assertThrows(RejectedExecutionException.class, () -> pool.execute(NOTHING)), name);
    }
}

package dev.sluice.dropin;

import static dev.sluice.dropin.PoolType.JDK;
import static dev.sluice.dropin.PoolType.SLUICE;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.support.Gate;
import dev.sluice.support.RecordingThreads;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.CallerRunsPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardOldestPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each row of the tables in docs/migration.md, on both pools, so that the page is right about the JDK too. */
class DifferencesTest extends Contract {

    private final RuntimeException failure = new IllegalStateException("planted");
    private final RecordingThreads threads = new RecordingThreads();

    @Target(ElementType.METHOD)
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @EnumSource(names = {"JDK", "SLUICE"})
    @interface OnBoth {}

    @OnBoth
    void aWorkerSurvivesATaskThatThrows(PoolType type) throws Exception {
        ThreadPoolExecutor pool = single(type, new Overrides());
        pool.execute(Job.throwing(failure));

        assertOnlySluiceKeptItsWorker(type, pool);
    }

    @OnBoth
    void aWorkerSurvivesAfterExecuteThrowing(PoolType type) throws Exception {
        Job first = Job.quick();
        ThreadPoolExecutor pool = single(type, new Overrides() {
            @Override
            void after(Runnable task, Throwable thrown) {
                if (task == first) {
                    throw failure;
                }
            }
        });
        pool.execute(first);

        assertOnlySluiceKeptItsWorker(type, pool);
    }

    @OnBoth
    void aFutureFailsWhenBeforeExecuteThrows(PoolType type) throws Exception {
        ThreadPoolExecutor pool = single(type, new Overrides() {
            @Override
            void before(Thread thread, Runnable task) {
                if (task instanceof Future) {
                    throw failure;
                }
            }
        });
        Future<?> future = pool.submit(Job.quick());
        assertOnlySluiceKeptItsWorker(type, pool);

        assertEquals(type == SLUICE, future.isDone());
        if (type == SLUICE) {
            assertSame(
                    failure, assertThrows(ExecutionException.class, future::get).getCause());
        }
    }

    @OnBoth
    void whatTerminatedThrowsGoesToTheUncaughtHandlerAndNotOutOfShutdown(PoolType type) throws Exception {
        ThreadPoolExecutor pool = single(type, new Overrides() {
            @Override
            void ended(ThreadPoolExecutor ended) {
                throw failure;
            }
        });
        AtomicBoolean returned = new AtomicBoolean();
        Thread caller = threads.newThread(() -> {
            pool.shutdown();
            returned.set(true);
        });
        caller.start();
        caller.join();

        assertEquals(type == SLUICE, returned.get());
        assertEquals(List.of(failure), threads.uncaught);
        assertTrue(pool.isTerminated());
    }

    @OnBoth
    void aFactoryThatThrowsGivesARejectionOrAQueuedTask(PoolType type) throws Exception {
        ThreadFactory broken = worker -> {
            throw failure;
        };
        ThreadPoolExecutor pool = fixture.manage(type.create(2, 2, new SluiceQueue<>(1)));
        pool.setThreadFactory(broken);
        RuntimeException thrown = assertThrows(RuntimeException.class, () -> pool.execute(Job.quick()));
        assertEquals(type == SLUICE, thrown instanceof RejectedExecutionException);
        assertSame(failure, type == SLUICE ? thrown.getCause() : thrown);

        pool.setThreadFactory(threads);
        Job running = hold(pool);
        pool.setThreadFactory(broken);
        if (type == SLUICE) {
            Job queued = execute(pool, Job.quick());
            running.release();
            assertSame(running.thread(), queued.awaitFinish().thread());
        } else {
            assertThrows(IllegalStateException.class, () -> pool.execute(Job.quick()));
        }
    }

    @OnBoth
    void racingSubmittersMayAskASlowFactoryForAThreadThatIsNeverStarted(PoolType type) throws Exception {
        ThreadPoolExecutor pool = single(type, new Overrides());
        Job insideFactory = Job.held();
        pool.setThreadFactory(worker -> {
            insideFactory.run();
            return threads.newThread(worker);
        });
        Callable<Job> submitter = () -> execute(pool, Job.quick());
        Future<Job> first = inBackground(submitter);
        insideFactory.awaitStart();
        Future<Job> second = inBackground(submitter);
        eventually().until(() -> type == SLUICE ? insideFactory.runs() == 2 : second.isDone());
        insideFactory.release();
        first.get().awaitFinish();
        second.get().awaitFinish();

        assertEquals(type == SLUICE ? 2 : 1, threads.threads.size());
        assertEquals(1, threads.alive().size());
    }

    @OnBoth
    void stockPoliciesCancelTheFuturesThatTheyDiscard(PoolType type) throws Exception {
        ThreadPoolExecutor pool = single(type, new Overrides());
        hold(pool);
        Future<?> evicted = pool.submit(Job.quick());
        pool.setRejectedExecutionHandler(new DiscardOldestPolicy());
        pool.execute(Job.quick());
        pool.setRejectedExecutionHandler(new DiscardPolicy());
        Future<?> discarded = pool.submit(Job.quick());
        pool.setRejectedExecutionHandler(new CallerRunsPolicy());
        pool.shutdown();
        Future<?> late = pool.submit(Job.quick());

        for (Future<?> future : List.of(evicted, discarded, late)) {
            assertEquals(type == SLUICE, future.isCancelled());
        }
    }

    @OnBoth
    void discardOldestDoesNotCallExecuteAgain(PoolType type) throws Exception {
        AtomicInteger calls = new AtomicInteger();
        ThreadPoolExecutor pool = single(type, new Overrides() {
            @Override
            void aroundExecute(Runnable task, Executor inherited) {
                calls.incrementAndGet();
                inherited.execute(task);
            }
        });
        pool.setRejectedExecutionHandler(new DiscardOldestPolicy());
        hold(pool);
        enqueue(pool, 2);

        assertEquals(type == SLUICE ? 3 : 4, calls.get());
    }

    @OnBoth
    void discardOldestDiscardsTheNewTaskWhenThereIsNoOldest(PoolType type) throws Exception {
        ThreadPoolExecutor pool = fixture.manage(type.create(1, 1, new SynchronousQueue<>()));
        pool.setRejectedExecutionHandler(new DiscardOldestPolicy());
        hold(pool);

        if (type == SLUICE) {
            assertTrue(pool.submit(Job.quick()).isCancelled());
        } else {
            assertThrows(StackOverflowError.class, () -> pool.execute(Job.quick()));
        }
    }

    @OnBoth
    void aWorkerBetweenTasksCountsAsRoom(PoolType type) throws Exception {
        ThreadPoolExecutor pool = heldInAfterExecute(type);
        pool.execute(Job.quick());

        if (type == SLUICE) {
            pool.execute(Job.quick());
            assertEquals(2, pool.getQueue().size());
        }
        assertThrows(RejectedExecutionException.class, () -> pool.execute(Job.quick()));
    }

    @OnBoth
    void aTaskCountsAsCompletedBeforeAfterExecute(PoolType type) throws Exception {
        assertEquals(type == SLUICE ? 1 : 0, heldInAfterExecute(type).getCompletedTaskCount());
    }

    @OnBoth
    void terminationWaitsForTheThreadsToDie(PoolType type) throws Exception {
        ThreadPoolExecutor pool = single(type, new Overrides());
        Gate lingering = fixture.gate();
        pool.setThreadFactory(worker -> new Thread(() -> {
            worker.run();
            Thread.interrupted(); // The JDK's pool may leave the flag set.
            lingering.run();
        }));
        pool.prestartCoreThread();
        pool.shutdown();
        lingering.awaitArrivals(1);

        assertEquals(type == JDK, pool.awaitTermination(type == JDK ? PATIENCE.toMillis() : 5, MILLISECONDS));
        assertEquals(type == JDK, pool.isTerminated());
    }

    @OnBoth
    void shutdownStartsAWorkerForTasksPutStraightInTheQueue(PoolType type) throws Exception {
        ThreadPoolExecutor pool = single(type, new Overrides());
        pool.getQueue().add(Job.held());
        pool.shutdown();

        assertEquals(type == SLUICE ? 1 : 0, pool.getPoolSize());
    }

    @OnBoth
    void aSetterStartsAWorkerForTasksPutStraightInTheQueue(PoolType type) throws Exception {
        ThreadPoolExecutor pool = single(type, new Overrides());
        pool.getQueue().add(Job.held());
        pool.setKeepAliveTime(2, HOURS);

        assertEquals(type == SLUICE ? 1 : 0, pool.getPoolSize());
    }

    @Test
    void closeDoesNotWaitWhenATaskCallsIt() throws Exception {
        SluiceExecutor pool = (SluiceExecutor) single(SLUICE, new Overrides());
        pool.submit(pool::close).get();

        awaitEnd(pool);
    }

    @OnBoth
    void anInterruptedCloseCancelsQueuedFutures(PoolType type) throws Exception {
        ThreadPoolExecutor pool = single(type, new Overrides());
        assertEquals(type == SLUICE || Runtime.version().feature() >= 19, pool instanceof AutoCloseable);
        assumeTrue(pool instanceof AutoCloseable);
        hold(pool);
        Future<?> queued = pool.submit(Job.quick());
        Thread.currentThread().interrupt();
        ((AutoCloseable) pool).close();

        assertTrue(Thread.interrupted());
        assertEquals(type == SLUICE, queued.isCancelled());
    }

    @Test
    void textsCarryThePoolsNameAndNeverATasksOwnText() throws Exception {
        SluiceExecutor pool = fixture.manage(new SluiceExecutor("orders", 1, 1, 1, HOURS, new SluiceQueue<>(1)));
        hold(pool);
        Job queued = Job.quick();
        Future<?> future = pool.submit(queued);

        assertEquals(
                "Pool \"orders\" rejected a dev.sluice.dropin.Job: it is full (1 of 1 threads busy, 1 of 1 queued).",
                assertThrows(RejectedExecutionException.class, () -> pool.execute(Job.quick()))
                        .getMessage());
        assertTrue(pool.toString().endsWith("completed tasks = 0] \"orders\""), pool::toString);
        assertFalse(future.toString().contains(queued.toString()), future::toString);
    }

    private ThreadPoolExecutor single(PoolType type, Overrides overrides) {
        ThreadPoolExecutor pool = fixture.manage(type.subclass(1, 1, new SluiceQueue<>(1), overrides));
        pool.setThreadFactory(threads);
        return pool;
    }

    private ThreadPoolExecutor heldInAfterExecute(PoolType type) throws InterruptedException {
        Gate gate = fixture.gate();
        ThreadPoolExecutor pool = single(type, new Overrides() {
            @Override
            void after(Runnable task, Throwable thrown) {
                gate.run();
            }
        });
        pool.submit(Job.quick());
        gate.awaitArrivals(1);
        return pool;
    }

    private void assertOnlySluiceKeptItsWorker(PoolType type, ThreadPoolExecutor pool) throws InterruptedException {
        eventually().until(() -> threads.uncaught.equals(List.of(failure)));
        assertEquals(type == SLUICE, hold(pool).thread() == threads.threads.get(0));
    }
}

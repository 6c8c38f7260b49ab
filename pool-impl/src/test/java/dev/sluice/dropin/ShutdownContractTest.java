package dev.sluice.dropin;

import static dev.sluice.dropin.On.Queues.BOUNDED;
import static dev.sluice.dropin.On.Queues.DELAY;
import static dev.sluice.dropin.On.Queues.UNBOUNDED;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sluice.support.RecordingThreads;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;

/** {@code shutdown}, {@code shutdownNow}, {@code awaitTermination} and {@code close}. */
class ShutdownContractTest extends Contract {

    @On
    void theStatesFollowOneAnother(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        Job running = hold(pool);
        assertEquals(List.of(false, false, false), flags(pool));

        pool.shutdown();
        pool.shutdown();
        assertEquals(List.of(true, true, false), flags(pool));

        running.release();
        awaitEnd(pool);
        assertEquals(List.of(true, false, true), flags(pool));
        assertFalse(running.wasInterrupted());
        assertEquals(0, pool.getPoolSize());
        assertEquals(List.of(), pool.shutdownNow());
        assertTrue(pool.isTerminated());
    }

    @On
    void shutdownEndsIdleThreads(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 3, 3);
        RecordingThreads threads = new RecordingThreads();
        pool.setThreadFactory(threads);
        pool.prestartAllCoreThreads();
        finish(pool);

        assertSettlesAt(0, () -> threads.alive().size());
        assertEquals(List.of(), threads.uncaught);
    }

    @On({BOUNDED, UNBOUNDED, DELAY})
    void shutdownNowInterruptsAndHandsBackTheVeryTasks(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        Job running = hold(pool);
        List<Job> queued = enqueue(pool, 2);
        pool.shutdown();

        assertEquals(queued, pool.shutdownNow());
        assertTrue(pool.getQueue().isEmpty());
        awaitEnd(pool);
        assertTrue(running.wasInterrupted());
        assertRuns(0, queued);
    }

    @On(
            value = {BOUNDED, UNBOUNDED},
            builder = false)
    void aFutureThatWasHandedBackCanBeRunElsewhere(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        hold(pool);
        Future<String> future = pool.submit(() -> "later");
        List<Runnable> unrun = pool.shutdownNow();
        assertEquals(List.of(future), unrun);

        unrun.get(0).run();
        assertEquals("later", future.get(0, SECONDS));
    }

    @On
    void aTaskMayStopItsOwnPool(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        AtomicBoolean interrupted = new AtomicBoolean();
        pool.execute(Job.doing(() -> {
            pool.shutdownNow();
            interrupted.set(Thread.interrupted());
        }));
        awaitEnd(pool);

        assertTrue(interrupted.get());
    }

    @On
    void awaitTerminationTimesOutAndCanBeInterrupted(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        assertFalse(pool.awaitTermination(1, MILLISECONDS));
        hold(pool);
        pool.shutdown();
        for (long nanos : new long[] {Long.MIN_VALUE, -1, 0, 1_000_000}) {
            assertFalse(pool.awaitTermination(nanos, NANOSECONDS));
        }

        Thread.currentThread().interrupt();
        assertThrows(InterruptedException.class, () -> pool.awaitTermination(Long.MAX_VALUE, HOURS));
        assertFalse(Thread.interrupted());
    }

    @On({BOUNDED, UNBOUNDED, DELAY})
    void closeWaitsForQueuedTasks(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        AutoCloseable closeable = closeable(pool);
        Job running = hold(pool);
        List<Job> queued = enqueue(pool, 2);
        Future<Boolean> terminatedOnReturn = inBackground(() -> {
            closeable.close();
            return pool.isTerminated();
        });
        eventually().until(pool::isShutdown);
        running.release();

        assertTrue(terminatedOnReturn.get());
        assertRuns(1, queued);
        closeable.close();
    }

    @On({BOUNDED, UNBOUNDED, DELAY})
    void anInterruptedCloseStopsThePoolAndKeepsTheInterrupt(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        AutoCloseable closeable = closeable(pool);
        Job running = hold(pool);
        List<Job> queued = enqueue(pool, 2);
        Thread.currentThread().interrupt();
        closeable.close();

        assertTrue(Thread.interrupted());
        assertTrue(pool.isTerminated());
        assertTrue(running.wasInterrupted());
        assertRuns(0, queued);
    }

    private static AutoCloseable closeable(Object pool) {
        assumeTrue(pool instanceof AutoCloseable, "the JDK's pool has close() from Java 19");
        return (AutoCloseable) pool;
    }

    private static List<Boolean> flags(ThreadPoolExecutor pool) {
        return List.of(pool.isShutdown(), pool.isTerminating(), pool.isTerminated());
    }
}

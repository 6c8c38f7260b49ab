package dev.sluice.dropin;

import static dev.sluice.dropin.On.Queues.BOUNDED;
import static dev.sluice.dropin.On.Queues.DELAY;
import static dev.sluice.dropin.On.Queues.HAND_OFF;
import static dev.sluice.dropin.On.Queues.UNBOUNDED;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.sluice.support.RecordingThreads;
import java.util.List;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;

/** When threads start and end, and the counts that show it. */
class SizingContractTest extends Contract {

    @On
    void belowCoreATaskGetsANewThreadEvenBesideAnIdleOne(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 2, 2);
        Job first = execute(pool, Job.quick()).awaitFinish();
        assertSettlesAt(0, pool::getActiveCount);

        assertNotSame(first.thread(), hold(pool).thread());
        assertEquals(2, pool.getPoolSize());
    }

    @On({BOUNDED, HAND_OFF})
    void growsPastCoreOnlyOnceTheQueueIsFull(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 2);
        hold(pool);
        List<Job> queued = fill(pool);
        assertEquals(1, pool.getPoolSize());

        hold(pool);
        assertEquals(2, pool.getPoolSize());
        assertRuns(0, queued);
        assertThrows(RejectedExecutionException.class, () -> pool.execute(Job.quick()));
    }

    @On(
            value = {UNBOUNDED, DELAY},
            builder = false)
    void anUnboundedQueueKeepsThePoolAtCore(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 4);
        Job running = hold(pool);
        List<Job> queued = enqueue(pool, 50);
        running.release();
        finish(pool);

        assertRuns(1, queued);
        assertEquals(1, pool.getLargestPoolSize());
    }

    @On
    void aPoolWithNoCoreThreadStillRunsItsTasks(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 0, 1);
        hold(pool);

        assertEquals(1, pool.getPoolSize());
    }

    @On
    void prestartingStopsAtCore(Subject subject) {
        ThreadPoolExecutor pool = pool(subject, 3, 3);
        assertTrue(pool.prestartCoreThread());
        assertEquals(1, pool.getPoolSize());
        assertEquals(2, pool.prestartAllCoreThreads());

        assertFalse(pool.prestartCoreThread());
        assertEquals(0, pool.prestartAllCoreThreads());
        assertEquals(3, pool.getPoolSize());
        assertSettlesAt(0, pool::getActiveCount);
    }

    @On({BOUNDED, UNBOUNDED, DELAY})
    void raisingCoreStartsThreadsForQueuedTasks(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        hold(pool);
        List<Job> queued = List.of(execute(pool, Job.held()), execute(pool, Job.held()));
        pool.setMaximumPoolSize(3);
        assertEquals(1, pool.getPoolSize());
        pool.setCorePoolSize(3);

        for (Job job : queued) {
            job.awaitStart();
        }
        assertSettlesAt(3, pool::getPoolSize);
    }

    @On
    void loweringMaxEndsSurplusThreadsOnceTheyAreIdle(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 3, 3);
        List<Job> running = List.of(hold(pool), hold(pool), hold(pool));
        pool.setCorePoolSize(1);
        pool.setMaximumPoolSize(1);
        assertEquals(3, pool.getPoolSize());

        running.forEach(Job::release);
        assertSettlesAt(1, pool::getPoolSize);
        assertEquals(3, pool.getLargestPoolSize());
    }

    @On
    void loweringCoreLetsIdleThreadsExpire(Subject subject) {
        ThreadPoolExecutor pool = pool(subject, 3, 3);
        assumeTimedPollsEnd(pool);
        pool.setKeepAliveTime(1, MILLISECONDS);
        pool.prestartAllCoreThreads();
        pool.setCorePoolSize(1);

        assertSettlesAt(1, pool::getPoolSize);
    }

    @On
    void aShorterKeepAliveReachesThreadsThatAreIdleAlready(Subject subject) {
        ThreadPoolExecutor pool = pool(subject, 3, 3);
        assumeTimedPollsEnd(pool);
        pool.prestartAllCoreThreads();
        pool.setCorePoolSize(1);
        pool.setKeepAliveTime(0, SECONDS);

        assertSettlesAt(1, pool::getPoolSize);
    }

    @On
    void coreThreadsThatTimedOutAreReplacedOnDemand(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 2, 2);
        assumeTimedPollsEnd(pool);
        pool.setKeepAliveTime(1, MILLISECONDS);
        pool.prestartAllCoreThreads();
        pool.allowCoreThreadTimeOut(true);
        assertSettlesAt(0, pool::getPoolSize);

        assertEquals(1, execute(pool, Job.quick()).awaitFinish().runs());
    }

    @On({BOUNDED, UNBOUNDED, DELAY})
    void countsAndTextFollowTheTasks(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        execute(pool, Job.quick()).awaitFinish();
        Job running = hold(pool);
        enqueue(pool, 2);
        String identity = pool.getClass().getName() + "@" + Integer.toHexString(pool.hashCode());
        String busy = ", pool size = 1, active threads = 1, queued tasks = 2, completed tasks = 1]";

        assertEquals(1, pool.getActiveCount());
        assertEquals(1, pool.getCompletedTaskCount());
        assertEquals(4, pool.getTaskCount());
        assertTextStartsWith(identity + "[Running" + busy, pool);

        pool.shutdown();
        assertTextStartsWith(identity + "[Shutting down" + busy, pool);

        running.release();
        awaitEnd(pool);
        assertEquals(4, pool.getCompletedTaskCount());
        assertEquals(4, pool.getTaskCount());
        assertTextStartsWith(
                identity + "[Terminated, pool size = 0, active threads = 0, queued tasks = 0, completed tasks = 4]",
                pool);
    }

    @On(
            value = {BOUNDED, UNBOUNDED, DELAY},
            builder = false)
    void aFactoryThatReturnsNullLeavesTasksQueuedUntilAThreadComes(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        pool.setThreadFactory(worker -> null);
        Job waiting = execute(pool, Job.quick());
        assertFalse(pool.prestartCoreThread());
        assertEquals(0, pool.getPoolSize());
        assertEquals(List.of(waiting), List.copyOf(pool.getQueue()));

        pool.setThreadFactory(new RecordingThreads());
        pool.execute(Job.quick());
        assertEquals(1, waiting.awaitFinish().runs());
    }

    @On({BOUNDED, HAND_OFF})
    void aFactoryThatReturnsNullLeadsToRejectionWhenNothingCanBeQueued(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 2);
        hold(pool);
        pool.setThreadFactory(worker -> null);
        fill(pool);

        assertThrows(RejectedExecutionException.class, () -> pool.execute(Job.quick()));
        assertEquals(1, pool.getLargestPoolSize());
    }

    private static void assumeTimedPollsEnd(ThreadPoolExecutor pool) {
        assumeFalse(
                pool.getQueue() instanceof LinkedTransferQueue
                        && Runtime.version().feature() < 25,
                "on Java 17 this queue's timed poll can spin past its timeout, in any pool");
    }

    private static void assertTextStartsWith(String expected, ThreadPoolExecutor pool) {
        assertTrue(pool.toString().startsWith(expected), () -> pool + " does not start with " + expected);
    }
}

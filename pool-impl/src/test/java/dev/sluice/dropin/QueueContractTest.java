package dev.sluice.dropin;

import static dev.sluice.dropin.On.Queues.BOUNDED;
import static dev.sluice.dropin.On.Queues.DELAY;
import static dev.sluice.dropin.On.Queues.UNBOUNDED;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;

/** {@code getQueue}, {@code remove} and {@code purge}. */
class QueueContractTest extends Contract {

    @On
    void getQueueIsTheQueueThatWasGiven(Subject subject) {
        BlockingQueue<Runnable> queue = subject.queues().get();

        assertSame(queue, fixture.manage(subject.type().create(1, 1, queue)).getQueue());
    }

    @On({BOUNDED, UNBOUNDED, DELAY})
    void theQueueHoldsTheVeryTasksUntilTheyRun(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        BlockingQueue<Runnable> queue = pool.getQueue();
        Job running = hold(pool);
        List<Job> queued = enqueue(pool, 2);
        assertEquals(queued, List.copyOf(queue));

        running.release();
        finish(pool);
        assertTrue(queue.isEmpty());
        assertRuns(1, queued);
    }

    @On({BOUNDED, UNBOUNDED})
    void theQueueHoldsTheVeryFutureThatSubmitReturnedUnlessItOrdersByTask(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        hold(pool);
        Job job = Job.quick();
        Future<?> future = pool.submit(job);

        assertSame(ordersByTask(subject) ? job : future, pool.getQueue().peek());
        assertFalse(pool.remove(job));
        assertTrue(pool.remove((Runnable) future));
        assertTrue(pool.getQueue().isEmpty());
    }

    @On({BOUNDED, DELAY})
    void oneThreadRunsTasksInTheQueuesOrder(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        Job running = hold(pool);
        List<String> order = new CopyOnWriteArrayList<>();
        List.of("a", "b", "c").forEach(name -> pool.execute(Job.doing(() -> order.add(name))));
        running.release();
        finish(pool);

        assertEquals(List.of("a", "b", "c"), order);
    }

    @On({BOUNDED, UNBOUNDED, DELAY})
    void aRemovedTaskNeverRuns(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        Job running = hold(pool);
        List<Job> queued = enqueue(pool, 3);
        Job removed = queued.remove(1);

        assertTrue(pool.remove(removed));
        assertFalse(pool.remove(removed));
        assertFalse(pool.remove(running));
        assertFalse(pool.remove(null));
        running.release();
        finish(pool);
        assertEquals(0, removed.runs());
        assertRuns(1, queued);
    }

    @On({BOUNDED, UNBOUNDED})
    void removeTakesOneEqualTask(Subject subject) throws Exception {
        record Named(String name) implements Runnable {
            @Override
            public void run() {}
        }
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        hold(pool);
        pool.execute(new Named("twin"));
        pool.execute(new Named("twin"));

        assertTrue(pool.remove(new Named("twin")));
        assertEquals(1, pool.getQueue().size());
    }

    @On({BOUNDED, UNBOUNDED})
    void purgeTakesOnlyCancelledFutures(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        hold(pool);
        FutureTask<?> foreign = new FutureTask<>(Job.quick(), null);
        pool.execute(foreign);
        Future<?> own = pool.submit(Job.quick());
        Job job = Job.quick();
        Future<?> kept = pool.submit(job);
        foreign.cancel(false);
        own.cancel(false);
        pool.purge();

        assertEquals(List.of(ordersByTask(subject) ? job : kept), List.copyOf(pool.getQueue()));
    }

    @On(BOUNDED)
    void takingTasksFromTheQueueMakesRoom(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        Job running = hold(pool);
        List<Job> cleared = fill(pool);
        pool.getQueue().clear();
        List<Job> later = enqueue(pool, Subject.CAPACITY);
        running.release();
        finish(pool);

        assertRuns(0, cleared);
        assertRuns(1, later);
    }

    @On
    void aTaskPutStraightInTheQueueReachesAnIdleThread(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        pool.prestartCoreThread();
        Job job = Job.quick();
        pool.getQueue().put(job);

        assertEquals(1, job.awaitFinish().runs());
    }

    @On(
            value = {BOUNDED, UNBOUNDED, DELAY},
            builder = false)
    void aQueueThatCameWithTasksWaitsForPrestarting(Subject subject) throws Exception {
        BlockingQueue<Runnable> queue = subject.queues().get();
        Job job = Job.quick();
        queue.add(job);
        ThreadPoolExecutor pool = fixture.manage(subject.type().create(1, 1, queue));
        assertEquals(0, pool.getPoolSize());

        assertEquals(1, pool.prestartAllCoreThreads());
        assertEquals(1, job.awaitFinish().runs());
    }

    @On(DELAY)
    void aDelayedTaskRunsOnceItIsDueEvenAfterShutdown(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 2, 2);
        pool.prestartAllCoreThreads();
        Job job = execute(pool, Job.dueIn(Duration.ofMillis(30)));
        finish(pool);

        assertEquals(1, job.runs());
        assertTrue(job.getDelay(NANOSECONDS) <= 0);
    }

    @On(DELAY)
    void theLastThreadOutlivesItsKeepAliveForADelayedTask(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 0, 1);
        pool.setKeepAliveTime(1, MILLISECONDS);

        assertEquals(
                1, execute(pool, Job.dueIn(Duration.ofMillis(30))).awaitFinish().runs());
    }

    @On(DELAY)
    void shutdownNowHandsBackTasksThatAreNotDue(Subject subject) {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        pool.prestartCoreThread();
        Job job = execute(pool, Job.dueIn(Duration.ofHours(1)));

        assertEquals(List.of(job), pool.shutdownNow());
        assertTrue(pool.getQueue().isEmpty());
    }

    @On(DELAY)
    void removingTheLastTaskLetsAShutDownPoolEnd(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 2, 2);
        pool.prestartAllCoreThreads();
        Job job = execute(pool, Job.dueIn(Duration.ofHours(1)));
        pool.shutdown();
        assertFalse(pool.isTerminated());

        assertTrue(pool.remove(job));
        awaitEnd(pool);
    }

    /** A builder's pool shows a priority queue the user's own task, where the JDK's shows it the future. */
    private static boolean ordersByTask(Subject subject) {
        return subject.type() == PoolType.BUILDER && subject.queues().get() instanceof PriorityBlockingQueue;
    }
}

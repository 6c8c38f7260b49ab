package dev.sluice.dropin;

import static dev.sluice.dropin.On.Queues.BOUNDED;
import static dev.sluice.dropin.On.Queues.DELAY;
import static dev.sluice.dropin.On.Queues.UNBOUNDED;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Futures;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Delayed;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The subclasses and queues that people write around a {@link ThreadPoolExecutor}. */
class IdiomContractTest extends Contract {

    @On(
            value = {BOUNDED, UNBOUNDED, DELAY},
            builder = false)
    void aPausedPoolStartsNothingUntilItResumesEvenAfterShutdown(Subject subject) throws Exception {
        Job pause = Job.held();
        ThreadPoolExecutor pool = subclass(subject, 1, new Overrides() {
            @Override
            void before(Thread thread, Runnable task) {
                pause.run();
            }
        });
        List<Job> jobs = enqueue(pool, 3);
        pause.awaitStart();
        pool.shutdown();
        assertFalse(pool.awaitTermination(5, MILLISECONDS));
        assertEquals(1, pool.getActiveCount());
        assertRuns(0, jobs);

        pause.release();
        awaitEnd(pool);
        assertRuns(1, jobs);
    }

    @On(
            value = {BOUNDED, UNBOUNDED},
            builder = false)
    void afterExecuteCanUnwrapEveryFuture(Subject subject) throws Exception {
        Set<Object> outcomes = ConcurrentHashMap.newKeySet();
        ThreadPoolExecutor pool = subclass(subject, 1, new Overrides() {
            @Override
            void after(Runnable task, Throwable thrown) {
                if (task instanceof Future<?> future) {
                    try {
                        outcomes.add(Futures.getDone(future));
                    } catch (ExecutionException e) {
                        outcomes.add(e.getCause());
                    } catch (CancellationException e) {
                        outcomes.add("cancelled");
                    }
                }
            }
        });
        RuntimeException failure = new IllegalStateException("from the task");
        Job running = hold(pool);
        pool.submit(() -> "result");
        pool.submit(Job.throwing(failure));
        pool.submit(Job.quick()).cancel(false);
        running.release();
        finish(pool);

        assertEquals(Set.of("result", failure, "cancelled"), outcomes);
    }

    @ParameterizedTest
    @EnumSource(names = {"JDK", "SLUICE"})
    void newTaskForCanGiveFuturesAnOrder(PoolType type) throws Exception {
        for (BlockingQueue<Runnable> queue : List.of(new PriorityBlockingQueue<Runnable>(), Subject.delayQueue())) {
            ThreadPoolExecutor pool = fixture.manage(type.subclass(1, 1, queue, new Overrides() {
                @Override
                <T> RunnableFuture<T> futureFor(Object task, RunnableFuture<T> inherited) {
                    return new RankedFuture<>((Job) task);
                }
            }));
            List<Integer> order = new CopyOnWriteArrayList<>();
            List<Job> ranked = Stream.of(0, 1, 2, 3)
                    .map(i -> Job.doing(() -> order.add(i)))
                    .toList();
            Job running = hold(pool);
            List<Future<?>> futures = new ArrayList<>();
            List.of(2, 0, 3, 1).forEach(i -> futures.add(pool.submit(ranked.get(i))));
            futures.get(0).cancel(false);
            pool.purge();
            assertEquals(3, queue.size());
            running.release();
            finish(pool);

            assertEquals(List.of(0, 1, 3), order);
            assertTrue(futures.stream().allMatch(Future::isDone));
        }
    }

    @On(
            value = {BOUNDED, UNBOUNDED},
            builder = false)
    void aSemaphoreAroundExecuteBoundsTheTasksAndGetsEveryPermitBack(Subject subject) throws Exception {
        Semaphore permits = new Semaphore(Subject.CAPACITY);
        ThreadPoolExecutor pool = subclass(subject, 2, new Overrides() {
            @Override
            void aroundExecute(Runnable task, Executor inherited) {
                permits.acquireUninterruptibly();
                inherited.execute(task);
            }

            @Override
            void after(Runnable task, Throwable thrown) {
                permits.release();
            }
        });
        Job job = Job.quick();
        for (int i = 0; i < 50; i++) {
            pool.execute(job);
            pool.invokeAll(Collections.nCopies(4, job.returning("done")));
            pool.submit(() -> "unwanted").cancel(false);
        }
        finish(pool);

        assertEquals(250, job.runs());
        assertEquals(Subject.CAPACITY, permits.availablePermits());
    }

    @ParameterizedTest
    @EnumSource(names = {"JDK", "SLUICE"})
    void aQueueWhoseOfferLiesMakesThePoolGrowFirst(PoolType type) throws Exception {
        @SuppressWarnings("serial")
        BlockingQueue<Runnable> queue = new LinkedTransferQueue<>() {
            @Override
            public boolean offer(Runnable task) {
                return tryTransfer(task);
            }
        };
        ThreadPoolExecutor pool = fixture.manage(type.create(1, 3, queue));
        pool.setRejectedExecutionHandler((task, executor) -> queue.add(task));
        List<Job> running = List.of(hold(pool), hold(pool), hold(pool));
        List<Job> queued = enqueue(pool, 5);
        assertEquals(3, pool.getPoolSize());
        assertEquals(queued, List.copyOf(queue));

        running.forEach(Job::release);
        finish(pool);
        assertRuns(1, queued);
    }

    @ParameterizedTest
    @EnumSource
    void aQueueThatWasMadeLargerStillFillsBeforeThePoolGrows(PoolType type) throws Exception {
        AtomicInteger capacity = new AtomicInteger(1);
        @SuppressWarnings("serial")
        BlockingQueue<Runnable> queue = new LinkedBlockingQueue<>() {
            @Override
            public boolean offer(Runnable task) {
                return remainingCapacity() > 0 && super.offer(task);
            }

            @Override
            public int remainingCapacity() {
                return capacity.get() - size();
            }
        };
        ThreadPoolExecutor pool = fixture.manage(type.create(1, 4, queue));
        Job running = hold(pool);
        capacity.set(10);
        List<Job> queued = enqueue(pool, 5);
        pool.setKeepAliveTime(2, HOURS);
        running.release();
        finish(pool);

        assertRuns(1, queued);
        assertEquals(1, pool.getLargestPoolSize());
    }

    @ParameterizedTest
    @EnumSource
    void aDequeThatAddsAtTheFrontRunsTheNewestFirst(PoolType type) throws Exception {
        @SuppressWarnings("serial")
        BlockingQueue<Runnable> stack = new LinkedBlockingDeque<>() {
            @Override
            public boolean offer(Runnable task) {
                return offerFirst(task);
            }
        };
        ThreadPoolExecutor pool = fixture.manage(type.create(1, 1, stack));
        Job running = hold(pool);
        List<Integer> order = new CopyOnWriteArrayList<>();
        List.of(1, 2, 3).forEach(i -> pool.submit(() -> order.add(i)));
        running.release();
        finish(pool);

        assertEquals(List.of(3, 2, 1), order);
    }

    @On({BOUNDED, UNBOUNDED})
    void aCompletionServiceReportsInTheOrderOfCompletion(Subject subject) throws Exception {
        CompletionService<String> service = new ExecutorCompletionService<>(pool(subject, 2, 2));
        Job slow = Job.held();
        service.submit(slow, "slow");
        service.submit(() -> "fast");

        assertEquals("fast", service.take().get());
        slow.release();
        assertEquals("slow", service.take().get());
    }

    private static final class RankedFuture<T> extends FutureTask<T> implements Delayed {

        private final Job job;

        RankedFuture(Job job) {
            super(job, null);
            this.job = job;
        }

        @Override
        public long getDelay(TimeUnit unit) {
            return job.getDelay(unit);
        }

        @Override
        public int compareTo(Delayed other) {
            return job.compareTo(((RankedFuture<?>) other).job);
        }
    }
}

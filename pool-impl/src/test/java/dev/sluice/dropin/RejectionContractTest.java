package dev.sluice.dropin;

import static dev.sluice.dropin.On.Queues.BOUNDED;
import static dev.sluice.dropin.On.Queues.HAND_OFF;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.AbortPolicy;
import java.util.concurrent.ThreadPoolExecutor.CallerRunsPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardOldestPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;

/** The four stock policies, and users' own. */
class RejectionContractTest extends Contract {

    private final Job extra = Job.quick();
    private Job running;
    private List<Job> queued;

    @On({BOUNDED, HAND_OFF})
    void abortThrows(Subject subject) throws Exception {
        ThreadPoolExecutor pool = saturated(subject, new AbortPolicy());
        assertThrows(RejectedExecutionException.class, () -> pool.execute(extra));
        assertThrows(RejectedExecutionException.class, () -> pool.submit(extra));
        drain(pool);

        assertEquals(0, extra.runs());
        assertRuns(1, queued);
    }

    @On({BOUNDED, HAND_OFF})
    void callerRunsUsesTheCallersThreadAndThrowsToIt(Subject subject) throws Exception {
        ThreadPoolExecutor pool = saturated(subject, new CallerRunsPolicy());
        RuntimeException failure = new IllegalStateException("from the task");

        assertSame(Thread.currentThread(), execute(pool, extra).thread());
        assertSame(Thread.currentThread(), pool.submit(Thread::currentThread).get(0, SECONDS));
        assertSame(failure, assertThrows(IllegalStateException.class, () -> pool.execute(Job.throwing(failure))));
        assertEquals(0, pool.getCompletedTaskCount());
    }

    @On({BOUNDED, HAND_OFF})
    void discardCancelsTheNewTask(Subject subject) throws Exception {
        ThreadPoolExecutor pool = saturated(subject, new DiscardPolicy());
        pool.execute(extra);
        drain(pool);

        assertEquals(0, extra.runs());
        assertRuns(1, queued);
    }

    @On(BOUNDED)
    void discardOldestEvictsTheHeadOfTheQueue(Subject subject) throws Exception {
        ThreadPoolExecutor pool = saturated(subject, new DiscardOldestPolicy());
        Job oldest = queued.remove(0);
        queued.add(execute(pool, extra));
        assertEquals(queued, List.copyOf(pool.getQueue()));
        drain(pool);

        assertEquals(0, oldest.runs());
        assertRuns(1, queued);
    }

    @On(value = BOUNDED, builder = false)
    void theSilentPoliciesStaySilentForAFutureMadeElsewhere(Subject subject) throws Exception {
        ThreadPoolExecutor pool = saturated(subject, new DiscardPolicy());
        pool.execute(new FutureTask<>(extra, null));
        pool.setRejectedExecutionHandler(new DiscardOldestPolicy());
        for (int i = 0; i < Subject.CAPACITY; i++) {
            pool.execute(new FutureTask<>(extra, null));
        }
        queued = enqueue(pool, Subject.CAPACITY);
        drain(pool);

        assertEquals(0, extra.runs());
        assertRuns(1, queued);
    }

    @On
    void afterShutdownAbortThrowsAndTheOthersDiscard(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        running = hold(pool);
        queued = enqueue(pool, Math.min(1, pool.getQueue().remainingCapacity()));
        pool.shutdown();
        assertThrows(RejectedExecutionException.class, () -> pool.execute(extra));
        for (RejectedExecutionHandler silent :
                List.of(new CallerRunsPolicy(), new DiscardPolicy(), new DiscardOldestPolicy())) {
            pool.setRejectedExecutionHandler(silent);
            pool.execute(extra);
        }
        drain(pool);

        assertEquals(0, extra.runs());
        assertRuns(1, queued);
    }

    @On({BOUNDED, HAND_OFF})
    void aHandlerIsGivenTheTaskAndThePoolOnTheCallersThread(Subject subject) throws Exception {
        List<Object> seen = new ArrayList<>();
        ThreadPoolExecutor pool =
                saturated(subject, (task, executor) -> seen.addAll(List.of(task, executor, Thread.currentThread())));
        pool.execute(extra);
        assertEquals(List.of(extra, pool, Thread.currentThread()), seen);

        Future<?> future = pool.submit(extra);
        assertSame(future, seen.get(3));
        assertFalse(future.isDone());
    }

    @On({BOUNDED, HAND_OFF})
    void whatAHandlerThrowsReachesTheCaller(Subject subject) throws Exception {
        RuntimeException busy = new IllegalStateException("busy");
        ThreadPoolExecutor pool = saturated(subject, (task, executor) -> {
            throw busy;
        });

        assertSame(busy, assertThrows(IllegalStateException.class, () -> pool.execute(extra)));
    }

    @On(BOUNDED)
    void aSubclassOfAStockPolicyIsCalled(Subject subject) throws Exception {
        List<Runnable> logged = new ArrayList<>();
        ThreadPoolExecutor pool = saturated(subject, new DiscardOldestPolicy() {
            @Override
            public void rejectedExecution(Runnable task, ThreadPoolExecutor executor) {
                logged.add(task);
                super.rejectedExecution(task, executor);
            }
        });
        pool.execute(extra);
        drain(pool);

        assertEquals(List.of(extra), logged);
        assertEquals(0, queued.get(0).runs());
        assertEquals(1, extra.runs());
    }

    @On({BOUNDED, HAND_OFF})
    void aHandlerMayBlockInPut(Subject subject) throws Exception {
        ThreadPoolExecutor pool = saturated(subject, (task, executor) -> {
            running.release();
            Uninterruptibles.putUninterruptibly(executor.getQueue(), task);
        });

        assertSame(running.thread(), execute(pool, extra).awaitFinish().thread());
    }

    private ThreadPoolExecutor saturated(Subject subject, RejectedExecutionHandler handler) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        pool.setRejectedExecutionHandler(handler);
        running = hold(pool);
        queued = fill(pool);
        return pool;
    }

    private void drain(ThreadPoolExecutor pool) throws InterruptedException {
        running.release();
        finish(pool);
    }
}

package dev.sluice.dropin;

import static dev.sluice.dropin.On.Queues.BOUNDED;
import static dev.sluice.dropin.On.Queues.HAND_OFF;
import static dev.sluice.dropin.On.Queues.UNBOUNDED;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.function.Executable;

/** {@code submit}, {@code invokeAll} and {@code invokeAny}. Each task gets a core thread, so a hand-off takes it. */
class FutureContractTest extends Contract {

    private final IOException failure = new IOException("from the task");
    private final Callable<String> failing = () -> {
        throw failure;
    };

    @On({BOUNDED, UNBOUNDED, HAND_OFF})
    void eachSubmitGivesItsOutcome(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 4, 4);
        Job job = Job.quick();

        assertEquals("called", pool.submit(() -> "called").get());
        assertEquals("given", pool.submit(job, "given").get());
        assertNull(pool.submit(job).get());
        assertEquals(2, job.runs());
        assertSame(
                failure,
                assertThrows(ExecutionException.class, pool.submit(failing)::get)
                        .getCause());
    }

    @On
    void nullAndEmptyArgumentsAreRejected(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        List<Callable<String>> holdsNull = Collections.singletonList(null);
        for (Executable call : List.<Executable>of(
                () -> pool.execute(null),
                () -> pool.submit((Runnable) null),
                () -> pool.submit(null, "result"),
                () -> pool.submit((Callable<?>) null),
                () -> pool.invokeAll(null),
                () -> pool.invokeAll(holdsNull),
                () -> pool.invokeAll(holdsNull, 1, HOURS),
                () -> pool.invokeAll(List.of(failing), 1, null),
                () -> pool.invokeAny(null),
                () -> pool.invokeAny(holdsNull),
                () -> pool.invokeAny(holdsNull, 1, HOURS),
                () -> pool.invokeAny(List.of(failing), 1, null))) {
            assertThrows(NullPointerException.class, call);
        }

        assertThrows(IllegalArgumentException.class, () -> pool.invokeAny(List.<Callable<String>>of()));
        assertEquals(List.of(), pool.invokeAll(List.<Callable<String>>of()));
        assertEquals(0, pool.getTaskCount());
    }

    @On({BOUNDED, UNBOUNDED, HAND_OFF})
    void cancelInterruptsARunningTaskOnlyIfAskedTo(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 2, 2);
        for (boolean interrupt : new boolean[] {true, false}) {
            Job job = Job.held();
            Future<?> future = pool.submit(job);
            job.awaitStart();
            assertThrows(TimeoutException.class, () -> future.get(1, MILLISECONDS));

            assertTrue(future.cancel(interrupt));
            assertTrue(future.isDone());
            assertThrows(CancellationException.class, future::get);
            assertEquals(interrupt, job.release().awaitFinish().wasInterrupted());
        }
    }

    @On({BOUNDED, UNBOUNDED})
    void aCancelledTaskNeverRunsAndItsInterruptStaysWithIt(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        Job running = hold(pool);
        Job cancelled = Job.quick();
        pool.submit(cancelled).cancel(true);
        pool.execute(() -> Thread.currentThread().interrupt());
        running.release();
        assertSettlesAt(0, pool.getQueue()::size);

        assertFalse(execute(pool, Job.quick()).awaitFinish().wasInterrupted());
        assertEquals(0, cancelled.runs());
    }

    @On({BOUNDED, UNBOUNDED, HAND_OFF})
    void invokeAllGivesFinishedFuturesInOrder(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 6, 6);
        List<Callable<String>> tasks = List.of(() -> "a", failing, () -> "c");

        for (List<Future<String>> futures : List.of(pool.invokeAll(tasks), pool.invokeAll(tasks, 1, HOURS))) {
            assertTrue(futures.stream().allMatch(Future::isDone));
            assertEquals("a", futures.get(0).get());
            assertSame(
                    failure,
                    assertThrows(ExecutionException.class, futures.get(1)::get).getCause());
            assertEquals("c", futures.get(2).get());
        }
    }

    @On({BOUNDED, UNBOUNDED, HAND_OFF})
    void invokeAllCancelsWhatIsLeftWhenTimeRunsOut(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 4, 4);
        for (long millis : new long[] {-1, 5}) {
            List<Future<String>> futures = pool.invokeAll(endless(), millis, MILLISECONDS);
            assertEquals(
                    List.of(true, true),
                    futures.stream().map(Future::isCancelled).toList());
        }
        finish(pool);
    }

    @On({BOUNDED, UNBOUNDED, HAND_OFF})
    void invokeAnyGivesASuccessAndCancelsTheRest(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 3, 3);
        Job loser = Job.held();
        Callable<String> winner = () -> {
            loser.awaitStart();
            return "won";
        };

        assertEquals("won", pool.invokeAny(List.of(failing, loser.returning("lost"), winner)));
        assertTrue(loser.awaitFinish().wasInterrupted());
    }

    @On({BOUNDED, UNBOUNDED, HAND_OFF})
    void invokeAnyFailsWhenEveryTaskDoes(Subject subject) {
        ThreadPoolExecutor pool = pool(subject, 4, 4);
        List<Callable<String>> tasks = List.of(failing, failing);

        assertSame(
                failure,
                assertThrows(ExecutionException.class, () -> pool.invokeAny(tasks))
                        .getCause());
        assertSame(
                failure,
                assertThrows(ExecutionException.class, () -> pool.invokeAny(tasks, 1, HOURS))
                        .getCause());
    }

    @On({BOUNDED, UNBOUNDED, HAND_OFF})
    void invokeAnyCancelsEverythingWhenTimeRunsOut(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 4, 4);
        assertThrows(TimeoutException.class, () -> pool.invokeAny(endless(), -1, MILLISECONDS));
        assertThrows(TimeoutException.class, () -> pool.invokeAny(endless(), 5, MILLISECONDS));
        finish(pool);
    }

    @On({BOUNDED, UNBOUNDED, HAND_OFF})
    void anInterruptedInvocationCancelsItsTasks(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 4, 4);
        Thread caller = Thread.currentThread();
        for (Invocation invocation : invocations(pool)) {
            Job job = Job.held();
            inBackground(() -> {
                job.awaitStart();
                caller.interrupt();
                return null;
            });

            assertThrows(InterruptedException.class, () -> invocation.run(List.of(job.returning("never"))));
            assertTrue(job.awaitFinish().wasInterrupted());
        }
    }

    @On({BOUNDED, HAND_OFF})
    void aRejectedInvocationThrowsAndCancelsWhatWasAccepted(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        List<Callable<String>> tooMany =
                Collections.nCopies(2 * Subject.CAPACITY, Job.held().returning("never"));
        for (Invocation invocation : invocations(pool)) {
            assertThrows(RejectedExecutionException.class, () -> invocation.run(tooMany));
        }
        finish(pool);
    }

    /** Tasks that keep their pool from terminating unless they are cancelled. */
    private static List<Callable<String>> endless() {
        return Collections.nCopies(2, Job.held().returning("never"));
    }

    private static List<Invocation> invocations(ExecutorService pool) {
        return List.of(
                pool::invokeAll,
                pool::invokeAny,
                tasks -> pool.invokeAll(tasks, 1, HOURS),
                tasks -> pool.invokeAny(tasks, 1, HOURS));
    }

    private interface Invocation {
        void run(List<Callable<String>> tasks) throws Exception;
    }
}

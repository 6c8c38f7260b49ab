package dev.sluice.dropin;

import static com.google.common.base.Preconditions.checkState;
import static dev.sluice.dropin.On.Queues.BOUNDED;
import static dev.sluice.dropin.On.Queues.DELAY;
import static dev.sluice.dropin.On.Queues.HAND_OFF;
import static dev.sluice.dropin.On.Queues.UNBOUNDED;
import static dev.sluice.support.Fixture.eventually;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import dev.sluice.support.RecordingThreads;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.CallerRunsPolicy;
import java.util.stream.Stream;

/** The protected methods. */
class HookContractTest extends Contract {

    private final List<List<Object>> events = new CopyOnWriteArrayList<>();

    private final Overrides recording = new Overrides() {
        @Override
        void before(Thread thread, Runnable task) {
            note("before", task, thread, Thread.currentThread());
        }

        @Override
        void after(Runnable task, Throwable thrown) {
            note("after", task, thrown, Thread.currentThread());
        }

        @Override
        void ended(ThreadPoolExecutor pool) {
            note("terminated", pool.getPoolSize(), pool.isTerminated());
        }
    };

    @On(builder = false)
    void hooksSurroundATaskOnItsThreadAndTerminatedComesLast(Subject subject) throws Exception {
        ThreadPoolExecutor pool = subclass(subject, 1, recording);
        Job job = execute(pool, Job.doing(() -> note("run")));
        finish(pool);
        pool.shutdownNow();

        Thread worker = job.thread();
        assertEquals(
                List.of(
                        event("before", job, worker, worker),
                        event("run"),
                        event("after", job, null, worker),
                        event("terminated", 0, false)),
                events);
    }

    @On(builder = false)
    void terminatedIsCalledForAPoolThatNeverHadAThread(Subject subject) throws Exception {
        finish(subclass(subject, 1, recording));

        assertEquals(List.of(event("terminated", 0, false)), events);
    }

    @On(builder = false)
    void afterExecuteAndThenTheUncaughtHandlerSeeWhatATaskThrew(Subject subject) throws Exception {
        ThreadPoolExecutor pool = subclass(subject, 1, recording);
        RecordingThreads threads = new RecordingThreads();
        pool.setThreadFactory(threads);
        Error failure = new StackOverflowError("from the task");
        Job job = execute(pool, Job.doing(() -> {
            throw failure;
        }));
        eventually().until(() -> threads.uncaught.equals(List.of(failure)));

        assertEquals(event("after", job, failure, job.thread()), events.get(1));
        assertEquals(1, pool.getCompletedTaskCount());
        assertEquals(1, pool.getPoolSize());
    }

    @On(
            value = {BOUNDED, UNBOUNDED, HAND_OFF},
            builder = false)
    void hooksAreGivenTheFutureAndNotItsFailure(Subject subject) throws Exception {
        ThreadPoolExecutor pool = subclass(subject, 1, recording);
        Job job = Job.throwing(new IllegalStateException("from the task"));
        Future<?> future = pool.submit(job);
        finish(pool);

        assertInstanceOf(FutureTask.class, future);
        assertEquals(event("before", future, job.thread(), job.thread()), events.get(0));
        assertEquals(event("after", future, null, job.thread()), events.get(1));
    }

    @On(
            value = {BOUNDED, HAND_OFF},
            builder = false)
    void aTaskRunByTheCallerSkipsTheHooks(Subject subject) throws Exception {
        ThreadPoolExecutor pool = subclass(subject, 1, recording);
        pool.setRejectedExecutionHandler(new CallerRunsPolicy());
        hold(pool);
        fill(pool);

        assertEquals(1, execute(pool, Job.quick()).runs());
        assertEquals(1, events.size());
    }

    @On(
            value = {BOUNDED, UNBOUNDED, DELAY},
            builder = false)
    void aTaskIsSkippedWhenBeforeExecuteThrows(Subject subject) throws Exception {
        Job vetoed = Job.quick();
        ThreadPoolExecutor pool = subclass(subject, 1, new Overrides() {
            @Override
            void before(Thread thread, Runnable task) {
                checkState(task != vetoed);
            }

            @Override
            void after(Runnable task, Throwable thrown) {
                note(task);
            }
        });
        pool.setThreadFactory(new RecordingThreads());
        pool.execute(vetoed);
        Job next = execute(pool, Job.quick());
        finish(pool);

        assertEquals(0, vetoed.runs());
        assertEquals(List.of(event(next)), events);
    }

    @On(
            value = {BOUNDED, UNBOUNDED, HAND_OFF},
            builder = false)
    void everyWayOfSubmittingPassesThroughNewTaskForAndExecute(Subject subject) throws Exception {
        ThreadPoolExecutor pool = subclass(subject, 7, new Overrides() {
            @Override
            <T> RunnableFuture<T> futureFor(Object task, RunnableFuture<T> inherited) {
                note("newTaskFor", task);
                return inherited;
            }

            @Override
            void aroundExecute(Runnable task, Executor inherited) {
                note("execute");
                inherited.execute(task);
            }
        });
        Job runnable = Job.quick();
        Callable<String> callable = () -> "result";
        pool.submit(runnable);
        pool.submit(runnable, "result");
        pool.submit(callable);
        pool.invokeAll(List.of(callable));
        pool.invokeAll(List.of(callable), 1, HOURS);
        pool.invokeAny(List.of(callable));
        pool.invokeAny(List.of(callable), 1, HOURS);

        assertEquals(
                Stream.of(runnable, runnable, callable, callable, callable, callable, callable)
                        .flatMap(task -> Stream.of(event("newTaskFor", task), event("execute")))
                        .toList(),
                events);
    }

    private void note(Object... parts) {
        events.add(event(parts));
    }

    private static List<Object> event(Object... parts) {
        return Arrays.asList(parts);
    }
}

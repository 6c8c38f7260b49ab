package dev.sluice.metrics;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Named.named;

import dev.sluice.Sluice;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Pool;
import dev.sluice.api.Priority;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.ScheduledPool;
import io.micrometer.context.ContextRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.MDC;

/** The MDC and the current observation follow a task, whichever way it is submitted. */
class TaskContextTest extends MetricsFixture {

    private record Seen(String user, Observation observation) {}

    private interface Way {
        void submit(ScheduledPool pool, Runnable task) throws Exception;
    }

    private final ObservationRegistry observations = ObservationRegistry.create();
    private final BlockingQueue<Seen> seen = new LinkedBlockingQueue<>();

    @SuppressWarnings("UnnecessaryLambda") // It is submitted as it is.
    private final Runnable look = () -> seen.add(new Seen(MDC.get("user"), observations.getCurrentObservation()));

    TaskContextTest() {
        observations.observationConfig().observationHandler(context -> true);
    }

    private static Sluice.Builder carrying() {
        return Sluice.builder("p").threads(1).decorator(TaskContext.mdc()).decorator(TaskContext.registered());
    }

    static Stream<Named<Way>> ways() {
        Duration soon = Duration.ofMillis(1);
        return Stream.of(
                named("execute", Pool::execute),
                named("tryExecute", Pool::tryExecute),
                named("submit", Pool::submit),
                named("runAsync", Pool::runAsync),
                named("CompletableFuture", (pool, task) -> CompletableFuture.runAsync(task, pool)),
                named("invokeAll", (pool, task) -> pool.invokeAll(List.of(Executors.callable(task)))),
                named("invokeAny", (pool, task) -> pool.invokeAny(List.of(Executors.callable(task)))),
                named(
                        "submitWithin",
                        (pool, task) ->
                                pool.submitWithin(Deadlines.running(Duration.ofHours(1)), Executors.callable(task))),
                named("priority", (pool, task) -> pool.priority(Priority.LOW).execute(task)),
                named("lane", (pool, task) -> pool.lane("l", lane -> {}).execute(task)),
                named("key", (pool, task) -> pool.keyed("k", keys -> {}).execute(1, task)),
                named("group", (pool, task) -> pool.group(1).fork(task::run)),
                named(
                        "completions",
                        (pool, task) ->
                                pool.completions(1, NOTHING).post(Executors.callable(task), (result, failure) -> {})),
                named("schedule", (pool, task) -> pool.schedule(task, soon)));
    }

    private Seen inContext(Observation.CheckedRunnable<Exception> submit) throws Exception {
        Observation order = Observation.createNotStarted("order", observations);
        MDC.put("user", "u-17");
        try {
            order.observeChecked(submit);
        } finally {
            MDC.clear();
        }
        return new Seen("u-17", order);
    }

    @ParameterizedTest
    @MethodSource("ways")
    void theContextFollowsTheTaskAndDoesNotStayBehind(Way way) throws Exception {
        ScheduledPool pool = ending(carrying().priorities().buildScheduled());

        assertEquals(inContext(() -> way.submit(pool, look)), seen.take());

        pool.execute(look);
        assertEquals(new Seen(null, null), seen.take());
    }

    @Test
    void stagesThatDependOnATaskHaveItsContext() throws Exception {
        Pool pool = ending(carrying().build());
        pool.pause(); // So that the stages are added before the task ends, and run on its thread.

        Seen context = inContext(() -> {
            var unused = pool.runAsync(look).thenRun(look).thenRunAsync(look, pool);
        });
        pool.resume();

        assertEquals(List.of(context, context, context), List.of(seen.take(), seen.take(), seen.take()));
    }

    @Test
    void everyRunOfAPeriodicTaskHasTheContextOfItsScheduler() throws Exception {
        ScheduledPool pool = ending(carrying().buildScheduled());

        Seen context = inContext(() -> pool.scheduleWithFixedDelay(look, Duration.ZERO, Duration.ofMillis(1)));

        assertEquals(List.of(context, context, context), List.of(seen.take(), seen.take(), seen.take()));
    }

    @Test
    void aCallerThatRunsItsOwnTaskKeepsItsContext() throws Exception {
        Pool pool = ending(
                carrying().queueCapacity(0).onReject(RejectHandler.callerRuns()).build());
        occupy(pool);

        Seen context = inContext(() -> {
            pool.execute(() -> MDC.put("user", "somebody else"));
            look.run();
        });

        assertEquals(context, seen.take());
    }

    @Test
    void anAccessorThatThrowsLeavesNothingOfTheOthersBehind() {
        ThreadLocal<String> user = new ThreadLocal<>();
        ContextRegistry registry = ContextRegistry.getInstance();
        registry.registerThreadLocalAccessor("user", user);
        registry.registerThreadLocalAccessor(
                "faulty",
                () -> "value",
                value -> {
                    throw new IllegalStateException("faulty");
                },
                () -> {});
        try {
            user.set("submitter");
            Runnable decorated = TaskContext.registered().decorate(NOTHING);
            user.set("worker");

            assertThrows(IllegalStateException.class, decorated::run);
            assertEquals("worker", user.get());
        } finally {
            registry.removeThreadLocalAccessor("user");
            registry.removeThreadLocalAccessor("faulty");
        }
    }
}

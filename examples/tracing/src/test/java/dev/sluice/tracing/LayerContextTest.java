package dev.sluice.tracing;

import static dev.sluice.tracing.Probe.NO_CONTEXT;
import static dev.sluice.tracing.Probe.inRequest;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Deadlines;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Priority;
import dev.sluice.api.ScheduledPool;
import dev.sluice.api.TaskGroup;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The context follows a task through lanes, priorities, keys, timers, groups and completions. */
class LayerContextTest {

    enum Route {
        LANE_EXECUTE,
        LANE_TRY_EXECUTE,
        LANE_SUBMIT,
        LANE_SUPPLY_ASYNC,
        LANE_INVOKE_ALL,
        LANE_INVOKE_ANY,
        PRIORITY_EXECUTE,
        PRIORITY_SUBMIT,
        KEY_EXECUTE,
        KEY_TRY_EXECUTE,
        KEY_SUBMIT,
        KEY_SUPPLY_ASYNC,
        TIMER_DUE,
        TIMER_DELAYED,
        WITH_DEADLINES,
        GROUP,
        COMPLETIONS
    }

    private static final Duration HOUR = Duration.ofHours(1);

    private ScheduledPool pool;
    private Lane lane;
    private KeyedExecutor<Integer> keys;

    static Stream<Arguments> everyRoute() {
        return Arrays.stream(Route.values())
                .flatMap(route -> Stream.of(true, false)
                        .flatMap(asLambda ->
                                Stream.of(Arguments.of(route, asLambda, true), Arguments.of(route, asLambda, false))));
    }

    private void build(boolean decorated) {
        // As the JDK's threads do, these inherit from their first submitter, so a task that brings nothing shows.
        Sluice.Builder builder =
                Sluice.builder("p").threads(1).priorities().threadFactory(Executors.defaultThreadFactory());
        if (decorated) {
            builder.decorator(task -> () -> task.run()).deadlines(Deadlines.running(HOUR));
        }
        pool = builder.buildScheduled();
        lane = pool.lane("lane", settings -> {});
        keys = pool.keyed("keys", settings -> {});
    }

    @AfterEach
    void close() {
        pool.close();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The probe tells of its run.
    private void submit(Route route, Probe probe, boolean asLambda) throws Exception {
        Runnable runnable = asLambda ? probe::look : probe;
        Callable<String> callable = asLambda ? probe::look : probe;
        switch (route) {
            case LANE_EXECUTE -> lane.execute(runnable);
            case LANE_TRY_EXECUTE -> assertTrue(lane.tryExecute(runnable));
            case LANE_SUBMIT -> lane.submit(callable);
            case LANE_SUPPLY_ASYNC -> lane.supplyAsync(asLambda ? probe::look : probe);
            case LANE_INVOKE_ALL -> lane.invokeAll(List.of(callable));
            case LANE_INVOKE_ANY -> lane.invokeAny(List.of(callable));
            case PRIORITY_EXECUTE -> pool.priority(Priority.HIGH).execute(runnable);
            case PRIORITY_SUBMIT -> pool.priority(Priority.LOW).submit(callable);
            case KEY_EXECUTE -> keys.execute(1, runnable);
            case KEY_TRY_EXECUTE -> assertTrue(keys.tryExecute(1, runnable));
            case KEY_SUBMIT -> keys.submit(1, callable);
            case KEY_SUPPLY_ASYNC -> keys.supplyAsync(1, asLambda ? probe::look : probe);
            case TIMER_DUE -> pool.schedule(runnable, 0, MILLISECONDS);
            case TIMER_DELAYED -> pool.schedule(callable, 1, MILLISECONDS);
            case WITH_DEADLINES -> pool.submitWithin(Deadlines.inQueue(HOUR), callable);
            case GROUP -> {
                try (TaskGroup group = pool.group(1)) {
                    group.fork(probe::look);
                    group.join();
                }
            }
            case COMPLETIONS -> pool.completions(1, () -> {}).post(callable, (result, failure) -> {});
        }
    }

    @ParameterizedTest
    @MethodSource("everyRoute")
    void eachTaskHasItsOwnSubmittersContextAndLeavesNoneBehind(Route route, boolean asLambda, boolean decorated)
            throws Throwable {
        build(decorated);
        Probe probe = new Probe();

        assertEquals(inRequest(() -> submit(route, probe, asLambda)), probe.awaitContext());
        assertEquals(inRequest(() -> submit(route, probe, asLambda)), probe.awaitContext());
        submit(route, probe, asLambda);
        assertEquals(NO_CONTEXT, probe.awaitContext());
    }

    @Test
    void stagesThatDependOnATaskHaveItsContext() throws Throwable {
        build(false);
        Probe probe = new Probe();
        inRequest(() -> pool.submit(() -> {}).get());
        pool.pause(); // So that the stages are added before the task ends, and run on its thread.

        List<String> context = inRequest(() -> {
            var unused = pool.runAsync(probe::look).thenRun(probe::look).thenRunAsync(probe::look, pool);
        });
        pool.resume();

        assertEquals(
                List.of(context, context, context),
                List.of(probe.awaitContext(), probe.awaitContext(), probe.awaitContext()));
    }

    @Test
    void periodicTaskHasWhatItHasOnTheJdksPool() throws Throwable {
        build(false);
        ScheduledExecutorService jdk = Executors.newScheduledThreadPool(1);
        try {
            inRequest(() -> jdk.submit(() -> {}).get());
            inRequest(() -> pool.submit(() -> {}).get());
            inRequest(() -> assertEquals(twoRuns(jdk), twoRuns(pool)));
        } finally {
            jdk.shutdownNow();
        }
    }

    private static List<List<String>> twoRuns(ScheduledExecutorService timers) throws InterruptedException {
        Probe probe = new Probe();
        Future<?> timer = timers.scheduleWithFixedDelay(probe, 0, 1, MILLISECONDS);
        List<List<String>> contexts = List.of(probe.awaitContext(), probe.awaitContext());
        timer.cancel(false);
        return contexts;
    }

    @Test
    void decoratorRunsInTheSubmittersContext() throws Throwable {
        Probe inDecorator = new Probe();
        pool = Sluice.builder("p")
                .threads(1)
                .decorator(task -> () -> {
                    inDecorator.look();
                    task.run();
                })
                .buildScheduled();

        assertEquals(inRequest(() -> pool.execute(() -> {})), inDecorator.awaitContext());
        assertEquals(inRequest(() -> pool.submit(() -> {}).get(20, SECONDS)), inDecorator.awaitContext());
    }
}

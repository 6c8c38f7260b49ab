package dev.sluice.lanes;

import static dev.sluice.api.DeadlineException.Kind.RUN;
import static dev.sluice.support.Fixture.MINUTE;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.assertPassed;
import static dev.sluice.support.Fixture.assertTerminates;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.failureOf;
import static dev.sluice.support.Fixture.inBackground;
import static dev.sluice.support.Fixture.resultOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Deadlines;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Monitored;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks that return a stage, on a lane and on a keyed executor. */
@SuppressWarnings("FutureReturnValueIgnored")
class ComposeTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final Pool pool = fixture.pool(builder -> builder.threads(2));
    private final CompletableFuture<String> stage = new CompletableFuture<>();
    private final AtomicInteger keys = new AtomicInteger();

    private Monitored open(boolean keyed, int limit) {
        return keyed
                ? pool.keyed("keys", settings -> settings.threads(limit).capacity(Integer.MAX_VALUE))
                : pool.lane("lane", settings -> settings.threads(limit).unboundedQueue());
    }

    @SuppressWarnings("unchecked")
    private <T> CompletableFuture<T> compose(
            Monitored executor, Deadlines deadlines, Supplier<CompletionStage<T>> task) {
        return executor instanceof Lane lane
                ? lane.composeWithin(deadlines, task)
                : ((KeyedExecutor<Integer>) executor).composeWithin(keys.incrementAndGet(), deadlines, task);
    }

    /** Returns once the task has left its thread. */
    private CompletableFuture<String> detach(Monitored executor, Deadlines deadlines) {
        CompletableFuture<String> future = compose(executor, deadlines, () -> stage);
        eventually()
                .until(() -> executor.stats().active() == 1 && executor.stats().threads() == 0);
        return future;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void taskKeepsItsPlaceAndIsCountedAndTimedUntilItsStageEnds(boolean keyed) throws Exception {
        Monitored executor = open(keyed, 1);
        List<Long> times = new CopyOnWriteArrayList<>();
        executor.addListener(new PoolListener() {
            @Override
            public boolean timesTasks() {
                return true;
            }

            @Override
            public void taskFinished(Object task, long ranNanos) {
                times.add(ranNanos);
            }
        });
        Future<String> first = detach(executor, Deadlines.none());
        Future<String> second = compose(executor, Deadlines.none(), () -> completedFuture("second"));
        fixture.occupy(pool, 2).open(); // Both threads are free.
        assertEquals(1, executor.stats().queued());
        assertFalse(pool.awaitIdle(Duration.ZERO));

        fixture.clock().advance(MINUTE);
        stage.complete("first");

        assertEquals("first second", resultOf(first) + " " + resultOf(second));
        awaitIdle(pool);
        assertEquals(List.of(MINUTE.toNanos(), 0L), times);
        assertEquals(2, executor.stats().completed());
        assertEquals(4, pool.stats().completed());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void hundredThousandAreInFlightOnTwoThreads(boolean keyed) throws Exception {
        Monitored executor = open(keyed, 100_000);
        for (int i = 0; i <= 100_000; i++) {
            compose(executor, Deadlines.none(), stage::copy);
        }
        eventually()
                .until(() ->
                        executor.stats().active() == 100_000 && executor.stats().threads() == 0);
        assertEquals(1, executor.stats().queued());

        stage.complete("done");
        awaitIdle(pool);
        assertEquals(100_001, executor.stats().completed());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void failedStageFailsTheTaskAsAThrowOrANullDoes(boolean keyed) throws Exception {
        Monitored executor = open(keyed, 1);
        Future<String> failing = detach(executor, Deadlines.none());
        IOException broken = new IOException("broken");
        stage.completeExceptionally(broken);

        assertSame(broken, failureOf(failing));
        assertMentions(failureOf(compose(executor, Deadlines.none(), () -> null)), "null in place of a stage");
        assertSame(broken, failureOf(compose(executor, Deadlines.none(), stage::copy)));
        assertEquals(3, executor.stats().failed());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void runLimitCancelsTheStageAndInterruptsNoOtherTask(boolean keyed) throws Exception {
        Monitored executor = open(keyed, 1);
        Future<String> future = detach(executor, Deadlines.running(MINUTE));
        Gate others = fixture.occupy(pool, 2);
        fixture.clock().advance(MINUTE);

        assertPassed(RUN, future);
        eventually().until(() -> executor.stats().failed() == 1);
        assertTrue(stage.isCancelled());
        assertEquals(0, others.interrupts());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void cancelAndShutdownNowCancelTheStage(boolean byShutdown) throws Exception {
        Monitored executor = open(false, 1);
        Future<String> future = detach(executor, Deadlines.none());
        if (byShutdown) {
            pool.shutdownNow();
            assertTerminates(pool);
        } else {
            future.cancel(false);
        }

        assertTrue(future.isCancelled() && stage.isCancelled());
        assertEquals(1, executor.stats().cancelled());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void shutdownWaitsForTheStageAndRunsWhatIsBehindIt(boolean keyed) throws Exception {
        Monitored executor = open(keyed, 1);
        detach(executor, Deadlines.none());
        Future<String> behind = compose(executor, Deadlines.none(), () -> completedFuture("behind"));
        pool.shutdown();
        assertFalse(pool.isTerminated());

        stage.complete("done");
        assertEquals("behind", resultOf(behind));
        assertTerminates(pool);
    }

    @ParameterizedTest
    @EnumSource
    void keysStayInOrderAndWithinTheLimitWhileStagesRaceTheirWorkers(AfterFailure afterFailure) throws Exception {
        Pool real = fixture.build(Sluice.builder("real").threads(3));
        Pool completer = fixture.build(Sluice.builder("completer").threads(2));
        KeyedExecutor<Integer> keyed =
                real.keyed("keys", settings -> settings.threads(4).afterFailure(afterFailure));
        int[] next = new int[7];
        AtomicInteger inFlight = new AtomicInteger();
        List<Future<Boolean>> inOrder = new ArrayList<>();
        for (int i = 0; i < 28_000; i++) {
            int number = i;
            inOrder.add(keyed.composeAsync(number % 7, () -> {
                boolean withinLimit = inFlight.incrementAndGet() <= 4;
                return completer.supplyAsync(() -> {
                    boolean isNext = next[number % 7]++ == number / 7;
                    inFlight.decrementAndGet();
                    return isNext && withinLimit;
                });
            }));
        }

        for (Future<Boolean> future : inOrder) {
            assertTrue(resultOf(future));
        }
    }

    @Test
    void racingCancelsLoseNoPlaceAndHitNoLaterTask() throws Exception {
        Pool real = fixture.build(Sluice.builder("real").threads(1));
        Lane lane = real.lane("lane", settings -> settings.threads(1));
        for (int round = 0; round < 5_000; round++) {
            AtomicBoolean running = new AtomicBoolean();
            Future<?> racing = lane.composeAsync(() -> {
                running.set(true);
                return new CompletableFuture<>(); // Only its cancellation frees the lane.
            });
            while (!running.get()) {
                Thread.onSpinWait();
            }
            racing.cancel(true);
            assertFalse(resultOf(lane.submit(Thread::interrupted)));
        }
        assertEquals(5_000, lane.stats().cancelled());
    }

    @Test
    void poolItselfSaysToOpenALane() {
        assertMentions(assertThrows(IllegalStateException.class, () -> pool.composeAsync(() -> stage)), "Open a lane");
    }

    @Test
    void callbackOnTheThreadThatEndsTheStageCanCloseTheLaneAndThePool() throws Exception {
        Lane lane = (Lane) open(false, 1);
        Future<?> closing = detach(lane, Deadlines.none()).thenRun(lane::close).thenRun(pool::close);
        Future<String> behind = lane.submit(() -> "behind");

        resultOf(inBackground(() -> stage.complete("done")));
        resultOf(closing);
        assertEquals("behind", resultOf(behind));
    }

    @Test
    void longChainOfTasksThatWaitForEachOtherEndsWhole() throws Exception {
        Lane lane = (Lane) open(false, 20_000);
        CompletableFuture<String> last = stage;
        for (int i = 0; i < 20_000; i++) {
            CompletableFuture<String> before = last;
            last = lane.composeAsync(() -> before);
        }
        eventually().until(() -> lane.stats().active() == 20_000 && lane.stats().threads() == 0);
        stage.complete("done");

        assertEquals("done", resultOf(last));
        awaitIdle(pool);
    }
}

package dev.sluice.futures;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.support.CapturedLog;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import dev.sluice.support.Unprintable;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FuturesTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ClockProbe clock = fixture.clock();
    private final Pool pool =
            fixture.build(Internals.builder("p", clock, 1024).threads(1).queueCapacity(3));

    @Test
    void eachKindOfSubmitGivesItsResult() throws Exception {
        assertEquals(1, pool.submit(() -> 1).get());
        assertEquals("given", pool.submit(NOTHING, "given").get());
        assertNull(pool.submit(NOTHING).get());
        assertEquals(2, pool.supplyAsync(() -> 2).join());
        assertNull(pool.runAsync(NOTHING).get());
        assertEquals(5, pool.stats().completed());
    }

    @Test
    void aFailureIsTheCauseAsInTheJdk() {
        RuntimeException failure = new IllegalStateException();
        Supplier<Object> failing = () -> {
            throw failure;
        };

        assertSame(
                failure,
                assertThrows(ExecutionException.class, pool.submit(failing::get)::get)
                        .getCause());
        assertSame(
                failure,
                assertThrows(ExecutionException.class, pool.supplyAsync(failing)::get)
                        .getCause());
        Throwable seenByHandler =
                pool.supplyAsync(failing).handle((result, thrown) -> thrown).join();
        assertSame(
                failure,
                assertInstanceOf(CompletionException.class, seenByHandler).getCause());
    }

    @Test
    void listenersRunOnceInOrderWhateverTheOthersThrow() throws Exception {
        Gate gate = fixture.occupy(pool, 1);
        ListenableFuture<?> future = pool.submit(NOTHING);
        List<String> calls = new CopyOnWriteArrayList<>();
        future.addListener(() -> calls.add("first " + future.isDone()), directExecutor());
        future.addListener(NOTHING, task -> {
            throw new RejectedExecutionException();
        });
        future.addListener(() -> calls.add("second"), directExecutor());

        CapturedLog log = fixture.captureLog();
        gate.open();
        awaitIdle(pool);
        assertEquals(1, log.messages().size());
        future.addListener(() -> calls.add("late"), directExecutor());

        assertEquals(List.of("first true", "second", "late"), calls);
    }

    @Test
    void everyWaiterWakesAndThoseWhoGaveUpLoseNobody() throws Exception {
        Gate gate = fixture.occupy(pool, 1);
        Future<String> future = pool.submit(() -> "done");
        Future<String> patient = inBackground(future::get);
        clock.awaitParked(1);
        Future<String> timed = inBackground(() -> future.get(1, SECONDS));
        clock.awaitParked(2);
        clock.advance(Duration.ofSeconds(1));
        assertInstanceOf(
                TimeoutException.class,
                assertThrows(ExecutionException.class, timed::get).getCause());
        Future<String> late = inBackground(() -> future.get(Long.MAX_VALUE, DAYS));
        clock.awaitParked(2);

        gate.open();

        assertEquals(List.of("done", "done"), List.of(patient.get(), late.get()));
    }

    @ParameterizedTest
    @ValueSource(longs = {Long.MIN_VALUE, -1, 0})
    void aTimeoutThatIsNotPositiveDoesNotWait(long timeout) throws Exception {
        fixture.occupy(pool, 1);
        List<Callable<Integer>> tasks = List.of(() -> 1);

        assertThrows(TimeoutException.class, () -> pool.submit(NOTHING).get(timeout, DAYS));
        assertThrows(TimeoutException.class, () -> pool.invokeAny(tasks, timeout, DAYS));
        assertTrue(pool.invokeAll(tasks, timeout, DAYS).get(0).isCancelled());
        assertFalse(pool.awaitIdle(timeout, DAYS));
        assertFalse(pool.awaitIdle(Duration.ofSeconds(timeout)));
        assertFalse(pool.awaitTermination(timeout, DAYS));
    }

    @Test
    void aHugeTimeoutWaits() throws Exception {
        List<Callable<Integer>> tasks = List.of(() -> 1);

        assertEquals(1, pool.invokeAny(tasks, Long.MAX_VALUE, DAYS));
        assertEquals(
                1, pool.invokeAll(tasks, Long.MAX_VALUE - 1, NANOSECONDS).get(0).get());
        assertTrue(pool.awaitIdle(ChronoUnit.FOREVER.getDuration()));
        pool.shutdown();
        assertTrue(pool.awaitTermination(Long.MAX_VALUE - 1, NANOSECONDS));
    }

    @Test
    void anInterruptEndsAWaitForAResult() throws Exception {
        Future<?> future = pool.submit(fixture.gate());

        Thread.currentThread().interrupt();

        assertThrows(InterruptedException.class, future::get);
        assertFalse(future.isDone());
    }

    static List<BiFunction<Pool, Runnable, Future<?>>> waysIn() {
        return List.of(Pool::submit, Pool::runAsync);
    }

    @ParameterizedTest
    @MethodSource("waysIn")
    void cancellingARunningTaskInterruptsItOnlyIfAsked(BiFunction<Pool, Runnable, Future<?>> submit) throws Exception {
        for (boolean interrupt : List.of(true, false)) {
            Gate gate = fixture.gate();
            Future<?> future = submit.apply(pool, gate);
            gate.awaitArrivals(1);

            assertTrue(future.cancel(interrupt));

            assertThrows(CancellationException.class, future::get);
            if (!interrupt) {
                gate.open();
            }
            awaitIdle(pool);
            assertEquals(interrupt ? 1 : 0, gate.interrupts());
        }
        assertEquals(
                List.of(2L, 2L), List.of(pool.stats().cancelled(), pool.stats().submitted()));
    }

    @ParameterizedTest
    @MethodSource("waysIn")
    void aFinishedTaskCannotBeCancelled(BiFunction<Pool, Runnable, Future<?>> submit) throws Exception {
        Future<?> future = submit.apply(pool, NOTHING);
        future.get();

        assertFalse(future.cancel(true));
        assertFalse(future.isCancelled());
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#bounded")
    void cancellingFreesTheSlot(QueueKind kind) throws Exception {
        Pool small = fixture.build(Sluice.builder("p").threads(1).queue(kind.create(2)));
        fixture.occupy(small, 1);
        for (int round = 0; round < 3; round++) {
            List<Future<?>> queued = List.of(small.submit(NOTHING), small.runAsync(NOTHING));
            assertFalse(small.tryExecute(NOTHING));
            queued.forEach(future -> future.cancel(false));
        }
        assertEquals(
                List.of(6L, 0), List.of(small.stats().cancelled(), small.stats().queued()));
    }

    @Test
    void aFutureThatItsHolderCompletesKeepsThatValueAndItsTaskNeverStarts() throws Exception {
        fixture.occupy(pool, 1);
        CompletableFuture<String> completed = pool.supplyAsync(() -> "task's");
        CompletableFuture<String> timedOut = pool.supplyAsync(() -> "task's").orTimeout(1, NANOSECONDS);

        assertTrue(completed.complete("holder's"));

        assertEquals("holder's", completed.join());
        assertInstanceOf(
                TimeoutException.class,
                assertThrows(ExecutionException.class, timedOut::get).getCause());
        assertEquals(0, pool.stats().queued());
    }

    @Test
    void invokeAnyGivesTheFirstSuccessAndCancelsTheRest() throws Exception {
        Pool wide = fixture.build(Sluice.builder("p").threads(3));
        Gate gate = fixture.gate();
        Callable<String> failing = () -> {
            throw new IOException("failed");
        };
        Callable<String> winner = () -> {
            gate.awaitArrivals(1);
            return "won";
        };

        assertEquals("won", wide.invokeAny(List.of(failing, Executors.callable(gate, "slow"), winner)));

        awaitIdle(wide);
        assertEquals(1, gate.interrupts());
        assertMentions(assertThrows(ExecutionException.class, () -> wide.invokeAny(List.of(failing))), "failed");
        assertThrows(IllegalArgumentException.class, () -> wide.invokeAny(List.of()));
    }

    @Test
    void invokeAllLeavesNothingBehindWhenItTimesOutOrIsRejected() throws Exception {
        Gate gate = fixture.gate();
        Callable<Object> stuck = Executors.callable(gate);
        Future<List<Future<Object>>> timed = inBackground(() -> pool.invokeAll(List.of(stuck, stuck), 1, SECONDS));
        gate.awaitArrivals(1);
        clock.awaitParked(1);
        clock.advance(Duration.ofSeconds(1));
        assertTrue(timed.get().stream().allMatch(Future::isCancelled));
        awaitIdle(pool);
        assertEquals(1, gate.interrupts());

        assertThrows(RejectedExecutionException.class, () -> pool.invokeAll(Collections.nCopies(9, stuck)));
        awaitIdle(pool);
    }

    @Test
    void aFuturePrintsItsTasksClassAndNothingOfItsText() throws Exception {
        fixture.occupy(pool, 1);
        Future<?> future = pool.submit(new Unprintable());

        assertTrue(future.toString().contains("Unprintable"));
        assertMentions(assertThrows(TimeoutException.class, () -> future.get(0, SECONDS)), "Unprintable");
    }
}

package dev.sluice.scheduling;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Comparators;
import dev.sluice.Sluice;
import dev.sluice.support.CapturedLog;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What holds of the JDK's scheduled pool holds of Sluice's. Time is real here, so only lower bounds are asserted. */
@ParameterizedClass
@EnumSource(ScheduledContractTest.Maker.class)
@SuppressWarnings("FutureReturnValueIgnored")
class ScheduledContractTest {

    enum Maker {
        JDK,
        SLUICE
    }

    private static final long TICK = MILLISECONDS.toNanos(5);

    @RegisterExtension
    final Fixture fixture = new Fixture();

    @Parameter
    Maker maker;

    private ScheduledExecutorService pool;

    @BeforeEach
    void makePool() {
        pool = withThreads(1);
    }

    private ScheduledExecutorService withThreads(int threads) {
        return fixture.manage(
                maker == Maker.JDK
                        ? new ScheduledThreadPoolExecutor(threads)
                        : Sluice.builder("contract").threads(threads).buildScheduled());
    }

    private void assertTerminates() throws InterruptedException {
        assertTrue(pool.awaitTermination(PATIENCE.toSeconds(), SECONDS));
    }

    @Test
    void delayedTaskRunsNoSoonerThanAsked() throws Exception {
        long start = System.nanoTime();
        ScheduledFuture<Long> ranAt = pool.schedule(System::nanoTime, TICK, NANOSECONDS);

        assertTrue(ranAt.get() - start >= TICK);
        assertTrue(ranAt.getDelay(NANOSECONDS) <= 0);
        assertFalse(ranAt.cancel(true));
        assertNull(pool.schedule(NOTHING, TICK, NANOSECONDS).get());
    }

    @Test
    void failureOfADelayedTaskGoesToItsFuture() {
        Exception failure = new Exception();
        Callable<String> failing = () -> {
            throw failure;
        };
        Future<String> future = pool.schedule(failing, 1, MILLISECONDS);

        assertSame(failure, assertThrows(ExecutionException.class, future::get).getCause());
    }

    @Test
    void delaysOfZeroOrLessRunInTheOrderGiven() throws Exception {
        Gate gate = fixture.occupy(pool, 1);
        List<Long> order = new CopyOnWriteArrayList<>();
        List<Long> delays = List.of(0L, -1L, Long.MIN_VALUE, 0L);
        delays.forEach(delay -> pool.schedule(() -> order.add(delay), delay, DAYS));
        gate.open();
        pool.shutdown();

        assertTerminates();
        assertEquals(delays, order);
    }

    @Test
    void delayedTasksRunInOrderOfTheirTimes() throws Exception {
        Gate gate = fixture.occupy(pool, 1);
        AtomicInteger position = new AtomicInteger();
        List<ScheduledFuture<Integer>> futures = new ArrayList<>();
        // Again, with longer ticks, if this thread was so slow that one came due before all were scheduled.
        for (long tick = TICK; futures.isEmpty() || futures.get(0).getDelay(NANOSECONDS) <= 0; tick *= 2) {
            futures.forEach(future -> future.cancel(false));
            futures.clear();
            for (int ticks : List.of(5, 1, 4, 2, 3)) {
                futures.add(pool.schedule(position::getAndIncrement, ticks * tick, NANOSECONDS));
            }
            futures.sort(null);
        }
        gate.open();

        for (int i = 0; i < futures.size(); i++) {
            assertEquals(i, futures.get(i).get());
        }
    }

    @Test
    void hugeDelayHoldsUpNothing() throws Exception {
        ScheduledFuture<?> never = pool.schedule(NOTHING, Long.MAX_VALUE, DAYS);

        assertEquals(1, pool.schedule(() -> 1, 1, MILLISECONDS).get());
        assertFalse(never.isDone());
        assertTrue(never.getDelay(DAYS) > 100 * 365);
    }

    @Test
    void futuresCompareByTheirTimes() {
        ScheduledFuture<?> late = pool.schedule(NOTHING, 3, HOURS);
        ScheduledFuture<?> soon = pool.schedule(NOTHING, 1, HOURS);
        ScheduledFuture<?> elsewhere = withThreads(1).schedule(NOTHING, 2, HOURS);

        assertTrue(Comparators.isInStrictOrder(List.of(soon, elsewhere, late), Comparator.naturalOrder()));
        assertTrue(late.compareTo(soon) > 0);
        assertTrue(soon.getDelay(MINUTES) > 50 && soon.getDelay(MINUTES) <= 60);
    }

    @Test
    void cancelledTaskNeverRunsAndHoldsUpNoShutdown() throws Exception {
        Future<?> future = pool.schedule(NOTHING, 1, HOURS);
        assertThrows(TimeoutException.class, () -> future.get(1, MILLISECONDS));

        assertTrue(future.cancel(false));
        assertThrows(CancellationException.class, future::get);
        pool.shutdown();
        assertTerminates();
    }

    @Test
    void fixedRateRunsNeverComeEarly() throws Exception {
        List<Long> starts = new CopyOnWriteArrayList<>();
        long start = System.nanoTime();
        pool.scheduleAtFixedRate(() -> starts.add(System.nanoTime()), TICK, TICK, NANOSECONDS);
        Fixture.eventually().until(() -> starts.size() >= 4);

        for (int run = 0; run < 4; run++) {
            assertTrue(starts.get(run) - start >= (run + 1) * TICK);
        }
    }

    @Test
    void fixedDelayLeavesTheDelayBetweenRuns() throws Exception {
        List<Long> times = new CopyOnWriteArrayList<>();
        pool.scheduleWithFixedDelay(() -> times.add(System.nanoTime()), 0, TICK, NANOSECONDS);
        Fixture.eventually().until(() -> times.size() >= 4);

        for (int run = 1; run < 4; run++) {
            assertTrue(times.get(run) - times.get(run - 1) >= TICK);
        }
    }

    @Test
    void runsThatAreAlwaysLateNeverOverlap() throws Exception {
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger overlaps = new AtomicInteger();
        CountDownLatch runs = new CountDownLatch(200);
        Runnable task = () -> {
            overlaps.addAndGet(inside.getAndIncrement());
            runs.countDown();
            inside.decrementAndGet();
        };
        withThreads(4).scheduleAtFixedRate(task, 0, 1, NANOSECONDS);
        runs.await();

        assertEquals(0, overlaps.get());
    }

    @Test
    void periodicTaskStopsAtItsFirstFailure() throws Exception {
        AtomicInteger runs = new AtomicInteger();
        RuntimeException failure = new IllegalStateException();
        Runnable task = () -> {
            if (runs.incrementAndGet() == 3) {
                throw failure;
            }
        };
        CapturedLog log = fixture.captureLog();
        Future<?> future = pool.scheduleAtFixedRate(task, 0, 1, NANOSECONDS);

        assertSame(failure, assertThrows(ExecutionException.class, future::get).getCause());
        assertEquals(maker == Maker.JDK ? 0 : 1, log.messages().size());
        pool.schedule(NOTHING, 1, MILLISECONDS).get();
        assertEquals(3, runs.get());
    }

    @Test
    void periodicTaskCanCancelItself() throws Exception {
        CompletableFuture<Future<?>> own = new CompletableFuture<>();
        AtomicInteger runs = new AtomicInteger();
        own.complete(
                pool.scheduleWithFixedDelay(() -> own.join().cancel(runs.incrementAndGet() > 0), 0, 1, NANOSECONDS));

        assertThrows(CancellationException.class, own.get()::get);
        assertFalse(pool.schedule(Thread::interrupted, 1, MILLISECONDS).get());
        assertEquals(1, runs.get());
    }

    @Test
    void cancelInterruptsAPeriodicRunOnlyIfAskedTo() throws Exception {
        for (boolean interrupt : List.of(true, false)) {
            Gate gate = fixture.gate();
            Future<?> future = pool.scheduleAtFixedRate(gate, 0, 1, MILLISECONDS);
            gate.awaitArrivals(1);

            assertTrue(future.cancel(interrupt));
            if (!interrupt) {
                gate.open();
            }
            pool.submit(NOTHING).get();
            assertEquals(interrupt ? 1 : 0, gate.interrupts());
        }
    }

    @Test
    void shutdownRunsDelayedTasksAndCancelsPeriodicOnes() throws Exception {
        Gate gate = fixture.occupy(pool, 1);
        Future<Integer> delayed = pool.schedule(() -> 1, 4 * TICK, NANOSECONDS);
        Future<?> notDue = pool.scheduleAtFixedRate(NOTHING, 1, 1, HOURS);
        Future<?> due = pool.scheduleAtFixedRate(NOTHING, 0, 1, HOURS);
        pool.shutdown();

        assertTrue(notDue.isCancelled());
        assertTrue(due.isCancelled());
        gate.open();
        assertEquals(1, delayed.get());
        assertTerminates();
    }

    @Test
    void shutdownLetsAPeriodicRunFinish() throws Exception {
        Gate gate = fixture.gate();
        Future<?> future = pool.scheduleAtFixedRate(gate, 0, 1, MILLISECONDS);
        gate.awaitArrivals(1);
        pool.shutdown();

        assertFalse(pool.isTerminated());
        gate.open();
        assertTerminates();
        assertTrue(future.isCancelled());
        assertEquals(0, gate.interrupts());
    }

    @Test
    void shutdownNowHandsBackWhatIsPendingAndInterruptsTheRest() throws Exception {
        Gate gate = fixture.gate();
        pool.schedule(gate, 1, MILLISECONDS);
        gate.awaitArrivals(1);
        pool.schedule(NOTHING, 0, HOURS);
        pool.schedule(NOTHING, 1, HOURS);
        pool.scheduleAtFixedRate(NOTHING, 1, 1, HOURS);

        assertEquals(3, pool.shutdownNow().size());
        assertTerminates();
        assertEquals(1, gate.interrupts());
    }

    @Test
    void nothingIsScheduledAfterShutdown() {
        pool.shutdown();

        assertThrows(RejectedExecutionException.class, () -> pool.schedule(NOTHING, 0, HOURS));
        assertThrows(RejectedExecutionException.class, () -> pool.schedule(() -> 1, 1, HOURS));
        assertThrows(RejectedExecutionException.class, () -> pool.scheduleAtFixedRate(NOTHING, 1, 1, HOURS));
        assertThrows(RejectedExecutionException.class, () -> pool.scheduleWithFixedDelay(NOTHING, 1, 1, HOURS));
    }

    @Test
    void badArgumentsAreRejected() {
        assertThrows(NullPointerException.class, () -> pool.schedule((Runnable) null, 1, HOURS));
        assertThrows(NullPointerException.class, () -> pool.schedule((Callable<?>) null, 1, HOURS));
        assertThrows(NullPointerException.class, () -> pool.schedule(NOTHING, 1, null));
        assertThrows(NullPointerException.class, () -> pool.scheduleAtFixedRate(null, 1, 1, HOURS));
        assertThrows(IllegalArgumentException.class, () -> pool.scheduleAtFixedRate(NOTHING, 1, 0, HOURS));
        assertThrows(IllegalArgumentException.class, () -> pool.scheduleWithFixedDelay(NOTHING, 1, -1, HOURS));
    }
}

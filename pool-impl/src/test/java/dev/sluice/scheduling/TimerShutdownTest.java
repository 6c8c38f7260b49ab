package dev.sluice.scheduling;

import static dev.sluice.support.Fixture.HOUR;
import static dev.sluice.support.Fixture.MINUTE;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.assertTerminates;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static dev.sluice.support.Fixture.resultOf;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.MoreExecutors;
import dev.sluice.Sluice;
import dev.sluice.api.ScheduledPool;
import dev.sluice.api.StopReport;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.RecordingThreads;
import dev.sluice.support.Waiting;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What each way of ending a pool does to its timers. */
@SuppressWarnings("FutureReturnValueIgnored")
class TimerShutdownTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ClockProbe clock = fixture.clock();
    private final RecordingThreads threads = fixture.threads();

    @Test
    void shutdownWaitsForDelayedTasksWithNoWorkerLeft() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        resultOf(pool.submit(NOTHING));
        Future<Integer> delayed = pool.schedule(() -> 1, HOUR);
        pool.shutdown();
        eventually().until(() -> pool.stats().threads() == 0);

        assertFalse(pool.isTerminated());
        clock.advance(HOUR);
        assertEquals(1, resultOf(delayed));
        assertTerminates(pool);
        assertEquals(List.of(), threads.alive());
    }

    @Test
    void cancellingTheLastTimerEndsAPoolThatIsShutDown() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        Future<?> delayed = pool.schedule(NOTHING, HOUR);
        pool.shutdown();
        delayed.cancel(false);

        assertTerminates(pool);
        assertEquals(List.of(), threads.alive());
    }

    @Test
    void cancelTimersOnShutdownCancelsAllBeforeAnyCallbackRuns() throws Exception {
        ScheduledPool pool = fixture.scheduled(Sluice.Builder::cancelTimersOnShutdown);
        var timers = List.of(pool.schedule(NOTHING, MINUTE), pool.schedule(NOTHING, MINUTE));
        List<Boolean> allCancelled = new ArrayList<>();
        timers.forEach(timer -> timer.addListener(
                () -> allCancelled.add(timers.stream().allMatch(Future::isCancelled)), MoreExecutors.directExecutor()));

        pool.shutdown();

        assertEquals(List.of(true, true), allCancelled);
    }

    @Test
    void cancelTimersOnShutdownSparesOnlyThoseThatAreDue() throws Exception {
        ScheduledPool pool = fixture.scheduled(Sluice.Builder::cancelTimersOnShutdown);
        Gate gate = fixture.occupy(pool, 1);
        Future<Integer> due = pool.schedule(() -> 1, MINUTE);
        Future<?> notDue = pool.schedule(NOTHING, HOUR);
        clock.advance(MINUTE);
        eventually().until(() -> pool.stats().queued() == 1);
        pool.shutdown();

        assertTrue(notDue.isCancelled());
        gate.open();
        assertEquals(1, resultOf(due));
        assertTerminates(pool);
        assertEquals(1, pool.stats().cancelled());
    }

    @Test
    void shutdownCancelsPeriodicTasksWhereverTheyAre() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        Gate gate = fixture.gate();
        Future<?> running = pool.scheduleAtFixedRate(gate, ZERO, MINUTE);
        gate.awaitArrivals(1);
        Future<?> due = pool.scheduleAtFixedRate(NOTHING, ZERO, MINUTE);
        Future<?> notDue = pool.scheduleAtFixedRate(NOTHING, HOUR, MINUTE);
        pool.shutdown();

        assertTrue(running.isCancelled() && due.isCancelled() && notDue.isCancelled());
        gate.open();
        assertTerminates(pool);
        assertEquals(
                List.of(1L, 2L), List.of(pool.stats().completed(), pool.stats().cancelled()));
    }

    @Test
    void shutdownNowCancelsTheFuturesAndHandsBackTheWorkInOrderOfTime() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        fixture.occupy(pool, 1);
        List<String> ran = new ArrayList<>();
        List<Future<?>> futures = List.of(
                pool.schedule(() -> ran.add("last"), HOUR),
                pool.scheduleAtFixedRate(() -> ran.add("periodic"), MINUTE, MINUTE),
                pool.schedule(() -> ran.add("due"), ZERO));
        pool.shutdownNow().forEach(Runnable::run);

        assertEquals(List.of("due", "periodic", "last"), ran);
        assertTrue(futures.stream().allMatch(Future::isCancelled));
        assertTerminates(pool);
        assertEquals(3, pool.stats().handedBack());
        assertEquals(List.of(), threads.alive());
    }

    @Test
    void stopHandsBackTimersThatOutlastTheGracePeriod() {
        ScheduledPool pool = fixture.scheduled();
        Future<?> delayed = pool.schedule(NOTHING, HOUR);
        StopReport report = pool.stop(ZERO, PATIENCE);

        assertTrue(report.terminated());
        assertEquals(1, report.unrun().size());
        assertTrue(delayed.isCancelled());
    }

    @Test
    void stopEndsTheFutureOfAPeriodicTaskThatIsStuck() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        Semaphore release = new Semaphore(0);
        Future<?> stuck = pool.scheduleAtFixedRate(release::acquireUninterruptibly, ZERO, MINUTE);
        eventually().until(release::hasQueuedThreads);
        StopReport report = pool.stop(ZERO, ZERO);
        boolean cancelled = stuck.isCancelled();
        release.release();

        assertTrue(cancelled);
        assertEquals(1, report.stuck().size());
    }

    @Test
    void interruptedCloseCancelsTheTimersThatItWaitedFor() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        Future<?> delayed = pool.schedule(NOTHING, HOUR);
        Future<Boolean> flagKept = inBackground(() -> {
            Thread.currentThread().interrupt();
            pool.close();
            return Thread.interrupted();
        });

        assertTrue(resultOf(flagKept));
        assertTrue(delayed.isCancelled());
        assertTrue(pool.isTerminated());
    }

    @Test
    void cancelTimersOnShutdownSparesOneThatStartsMeanwhile() throws Exception {
        Gate gate = fixture.gate();
        Set<Thread> getters = ConcurrentHashMap.newKeySet();
        AtomicBoolean firstCancel = new AtomicBoolean(true);
        // The first cancel wakes a thread that waits for that timer. Just then the other timer comes due and starts.
        clock.beforeUnpark(thread -> {
            if (getters.contains(thread) && firstCancel.getAndSet(false)) {
                clock.advance(MINUTE);
                assertDoesNotThrow(() -> gate.awaitArrivals(1));
            }
        });
        ScheduledPool pool = fixture.scheduled(builder -> builder.cancelTimersOnShutdown());
        var timers = List.of(pool.schedule(gate, MINUTE), pool.schedule(gate, MINUTE));
        timers.forEach(timer -> getters.add(Waiting.in(timer::get).thread()));

        pool.shutdown();
        gate.open();

        assertEquals(1, timers.stream().filter(Future::isCancelled).count());
    }
}

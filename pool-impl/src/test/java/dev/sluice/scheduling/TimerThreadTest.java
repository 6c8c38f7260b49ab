package dev.sluice.scheduling;

import static dev.sluice.support.Fixture.HOUR;
import static dev.sluice.support.Fixture.MINUTE;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.assertTerminates;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static dev.sluice.support.Fixture.resultOf;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.RejectReason;
import dev.sluice.api.ScheduledPool;
import dev.sluice.support.CapturedLog;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.RecordingThreads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The thread that keeps time: when it exists, what it costs, and what happens when threads cannot be had. */
@SuppressWarnings("FutureReturnValueIgnored")
class TimerThreadTest {

    private static final String TIMER = "p-timer";

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ClockProbe clock = fixture.clock();
    private final RecordingThreads threads = fixture.threads();
    private final CapturedLog log = fixture.captureLog();

    @Test
    void taskDueInAnHourCostsNoCpu() {
        fixture.scheduled().schedule(NOTHING, HOUR);
        clock.awaitParked(1);
        long reads = clock.reads();

        eventually().during(Duration.ofMillis(50)).until(() -> clock.reads() - reads < 10);
        assertEquals(59, clock.lastPark(TIMER).minusNanos(1).toMinutes());
        assertEquals(1, threads.threads.size());
    }

    @Test
    void timerThreadExistsOnlyAroundTimers() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        resultOf(pool.schedule(NOTHING, ZERO));
        assertEquals(0, threads.alive(TIMER));

        for (int round = 0; round < 2; round++) {
            Future<?> timer = pool.schedule(NOTHING, MINUTE);
            assertEquals(1, threads.alive(TIMER));
            clock.advance(MINUTE);
            resultOf(timer);
            fixture.advanceUntilExit(TIMER);
        }
    }

    @Test
    void timerThreadDoesNotStayParkedForACancelledTimer() {
        Future<?> timer = fixture.scheduled().schedule(NOTHING, HOUR);
        clock.awaitParked(1);
        timer.cancel(false);

        eventually().until(() -> clock.lastPark(TIMER).compareTo(Duration.ofSeconds(1)) <= 0);
        fixture.advanceUntilExit(TIMER);
    }

    @Test
    void soonerTimerShortensThePark() {
        ScheduledPool pool = fixture.scheduled();
        pool.schedule(NOTHING, HOUR);
        clock.awaitParked(1);
        pool.schedule(NOTHING, MINUTE);

        eventually().until(() -> clock.lastPark(TIMER).compareTo(MINUTE) <= 0);
    }

    @Test
    void interruptNeitherEndsTheTimerThreadNorMakesItSpin() throws Exception {
        Future<Integer> timer = fixture.scheduled().schedule(() -> 1, HOUR);
        Thread thread = threads.threads.get(0);
        clock.awaitParked(1);
        thread.interrupt();
        eventually().until(() -> !thread.isInterrupted());
        clock.advance(HOUR);

        assertEquals(1, resultOf(timer));
    }

    @Test
    void terminationWaitsForAnEarlierTimerThreadThatIsSlowToDie() throws Exception {
        Gate dying = fixture.gate();
        AtomicBoolean first = new AtomicBoolean(true);
        ScheduledPool pool = fixture.scheduled(builder -> builder.threadFactory(body -> {
            Runnable epilogue = first.getAndSet(false) ? dying : NOTHING;
            return threads.newThread(() -> {
                body.run();
                epilogue.run();
            });
        }));
        pool.schedule(NOTHING, HOUR).cancel(false);
        Future<?> exited = inBackground(() -> {
            dying.awaitArrivals(1);
            return null;
        });
        eventually().until(() -> {
            clock.advance(MINUTE);
            return exited.isDone();
        });
        pool.schedule(NOTHING, HOUR);
        pool.shutdownNow();
        threads.threads.get(1).join();

        assertFalse(pool.isTerminated());
        dying.open();
        assertTerminates(pool);
    }

    @Test
    void noTimerThreadStartsAfterTermination() throws Exception {
        Gate inFactory = fixture.gate();
        ScheduledPool pool = fixture.scheduled(builder -> builder.threadFactory(body -> {
            inFactory.run();
            return threads.newThread(body);
        }));
        Future<Future<?>> scheduling = inBackground(() -> pool.schedule(NOTHING, HOUR));
        inFactory.awaitArrivals(1);
        assertEquals(1, pool.shutdownNow().size());
        assertTerminates(pool);
        inFactory.open();

        assertTrue(resultOf(scheduling).isCancelled());
        assertEquals(Thread.State.NEW, threads.threads.get(0).getState());
    }

    @Test
    void timerIsRejectedIfItsThreadCannotStart() throws Exception {
        ScheduledPool pool = fixture.scheduled(builder -> builder.maxTimers(1));
        threads.setOutOfThreads(true);
        RejectedExecutionException rejection =
                assertThrows(RejectedExecutionException.class, () -> pool.schedule(NOTHING, MINUTE));

        assertSame(threads.noThread, rejection.getCause());
        assertEquals(1, pool.stats().rejections(RejectReason.NO_THREAD));
        assertEquals(1, pool.stats().submitted());
        threads.setOutOfThreads(false);
        Future<Integer> next = pool.schedule(() -> 1, MINUTE);
        clock.advance(MINUTE);
        assertEquals(1, resultOf(next));
    }

    @Test
    void factoryThatReturnsNullIsNamed() {
        ScheduledPool pool = fixture.scheduled(builder -> builder.threadFactory(body -> null));
        Throwable cause = assertThrows(RejectedExecutionException.class, () -> pool.schedule(NOTHING, MINUTE))
                .getCause();

        assertMentions(assertInstanceOf(RuntimeException.class, cause), "the thread factory returned null");
    }

    @Test
    void handlerCanOfferATimerAgainOnceThreadsAreBack() throws Exception {
        ScheduledPool pool = fixture.scheduled(builder -> builder.onReject(rejection -> {
            threads.setOutOfThreads(false);
            assertTrue(rejection.awaitRoom(MINUTE));
        }));
        threads.setOutOfThreads(true);
        Future<Integer> timer = pool.schedule(() -> 1, MINUTE);
        clock.advance(MINUTE);

        assertEquals(1, resultOf(timer));
    }

    @Test
    void dueTaskIsTriedAgainUntilAWorkerStarts() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        Future<Integer> timer = pool.schedule(() -> 1, MINUTE);
        threads.setOutOfThreads(true);
        clock.advance(MINUTE);
        eventually().until(() -> clock.lastPark(TIMER).compareTo(Duration.ofMillis(100)) <= 0);

        assertEquals(
                List.of(0, 1), List.of(pool.stats().scheduled(), pool.stats().queued()));
        threads.setOutOfThreads(false);
        clock.advance(Duration.ofMillis(100));
        assertEquals(1, resultOf(timer));
    }

    @Test
    void periodicTaskGoesOnOnceTheTimerThreadCanComeBack() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        Gate gate = fixture.gate();
        Future<?> task = pool.scheduleAtFixedRate(gate, ZERO, MINUTE);
        gate.awaitArrivals(1);
        threads.setOutOfThreads(true);
        gate.open();

        eventually().until(() -> !log.messages().isEmpty());
        assertTrue(log.messages().get(0).contains("could not start the timer thread"));
        assertEquals("ran", resultOf(pool.submit(() -> "ran")));
        threads.setOutOfThreads(false);
        clock.advance(MINUTE);
        gate.awaitArrivals(1);
        assertFalse(task.isDone());
    }

    @Test
    void shutdownFinishesThoughNoThreadEverStarted() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        threads.setOutOfThreads(true);
        assertThrows(RejectedExecutionException.class, () -> pool.schedule(NOTHING, MINUTE));
        assertThrows(RejectedExecutionException.class, () -> pool.schedule(NOTHING, ZERO));
        pool.shutdown();

        assertTerminates(pool);
    }
}

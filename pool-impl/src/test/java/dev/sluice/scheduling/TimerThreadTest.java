package dev.sluice.scheduling;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.RejectReason;
import dev.sluice.api.ScheduledPool;
import dev.sluice.support.Gate;
import dev.sluice.support.OnFakeTime;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** The thread that keeps time: when it exists, what it costs, and what happens when threads cannot be had. */
@SuppressWarnings("FutureReturnValueIgnored")
class TimerThreadTest extends OnFakeTime {

    private static final String TIMER = "p-timer";

    @Test
    void taskDueInAnHourCostsNoCpu() {
        scheduled().schedule(NOTHING, HOUR);
        clock.awaitSleepers(1);
        long reads = clock.reads();

        eventually().during(Duration.ofMillis(50)).until(() -> clock.reads() - reads < 10);
        assertEquals(59, lastSleep(TIMER).minusNanos(1).toMinutes());
        assertEquals(1, threads.threads.size());
    }

    @Test
    void timerThreadExistsOnlyAroundTimers() throws Exception {
        ScheduledPool pool = scheduled();
        resultOf(pool.schedule(NOTHING, ZERO));
        assertEquals(0, alive(TIMER));

        for (int round = 0; round < 2; round++) {
            Future<?> timer = pool.schedule(NOTHING, MINUTE);
            assertEquals(1, alive(TIMER));
            clock.advance(MINUTE);
            resultOf(timer);
            outwait(TIMER);
        }
    }

    @Test
    void timerThreadDoesNotSleepOnForACancelledTimer() {
        Future<?> timer = scheduled().schedule(NOTHING, HOUR);
        clock.awaitSleepers(1);
        timer.cancel(false);

        eventually().until(() -> lastSleep(TIMER).compareTo(Duration.ofSeconds(1)) <= 0);
        outwait(TIMER);
    }

    @Test
    void soonerTimerShortensTheSleep() {
        ScheduledPool pool = scheduled();
        pool.schedule(NOTHING, HOUR);
        clock.awaitSleepers(1);
        pool.schedule(NOTHING, MINUTE);

        eventually().until(() -> lastSleep(TIMER).compareTo(MINUTE) <= 0);
    }

    @Test
    void interruptNeitherEndsTheTimerThreadNorMakesItSpin() throws Exception {
        Future<Integer> timer = scheduled().schedule(() -> 1, HOUR);
        Thread thread = threads.threads.get(0);
        clock.awaitSleepers(1);
        thread.interrupt();
        eventually().until(() -> !thread.isInterrupted());
        clock.advance(HOUR);

        assertEquals(1, resultOf(timer));
    }

    @Test
    void terminationWaitsForAnEarlierTimerThreadThatIsSlowToDie() throws Exception {
        Gate dying = fixture.gate();
        AtomicBoolean first = new AtomicBoolean(true);
        ScheduledPool pool = scheduled(builder -> builder.threadFactory(body -> {
            Runnable epilogue = first.getAndSet(false) ? dying : NOTHING;
            return threads.newThread(() -> {
                body.run();
                epilogue.run();
            });
        }));
        pool.schedule(NOTHING, HOUR).cancel(false);
        Future<?> offDuty = inBackground(() -> {
            dying.awaitArrivals(1);
            return null;
        });
        eventually().until(() -> {
            clock.advance(MINUTE);
            return offDuty.isDone();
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
        ScheduledPool pool = scheduled(builder -> builder.threadFactory(body -> {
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
        ScheduledPool pool = scheduled(builder -> builder.maxTimers(1));
        outOfThreads = true;
        RejectedExecutionException refusal =
                assertThrows(RejectedExecutionException.class, () -> pool.schedule(NOTHING, MINUTE));

        assertSame(noThread, refusal.getCause());
        assertEquals(1, pool.stats().rejections(RejectReason.NO_THREAD));
        assertEquals(1, pool.stats().submitted());
        outOfThreads = false;
        Future<Integer> next = pool.schedule(() -> 1, MINUTE);
        clock.advance(MINUTE);
        assertEquals(1, resultOf(next));
    }

    @Test
    void factoryThatReturnsNullIsNamed() {
        ScheduledPool pool = scheduled(builder -> builder.threadFactory(body -> null));
        Throwable cause = assertThrows(RejectedExecutionException.class, () -> pool.schedule(NOTHING, MINUTE))
                .getCause();

        assertMentions(assertInstanceOf(RuntimeException.class, cause), "the thread factory returned null");
    }

    @Test
    void handlerCanOfferATimerAgainOnceThreadsAreBack() throws Exception {
        ScheduledPool pool = scheduled(builder -> builder.onReject(rejection -> {
            outOfThreads = false;
            assertTrue(rejection.awaitRoom(MINUTE));
        }));
        outOfThreads = true;
        Future<Integer> timer = pool.schedule(() -> 1, MINUTE);
        clock.advance(MINUTE);

        assertEquals(1, resultOf(timer));
    }

    @Test
    void dueTaskIsTriedAgainUntilAWorkerStarts() throws Exception {
        ScheduledPool pool = scheduled();
        Future<Integer> timer = pool.schedule(() -> 1, MINUTE);
        outOfThreads = true;
        clock.advance(MINUTE);
        eventually().until(() -> lastSleep(TIMER).compareTo(Duration.ofMillis(100)) <= 0);

        assertEquals(
                List.of(0, 1), List.of(pool.stats().scheduled(), pool.stats().queued()));
        outOfThreads = false;
        clock.advance(Duration.ofMillis(100));
        assertEquals(1, resultOf(timer));
    }

    @Test
    void periodicTaskGoesOnOnceTheTimerThreadCanComeBack() throws Exception {
        ScheduledPool pool = scheduled();
        Gate gate = fixture.gate();
        Future<?> task = pool.scheduleAtFixedRate(gate, ZERO, MINUTE);
        gate.awaitArrivals(1);
        outOfThreads = true;
        gate.open();

        eventually().until(() -> !log.messages().isEmpty());
        assertTrue(log.messages().get(0).contains("could not start the timer thread"));
        assertEquals("ran", resultOf(pool.submit(() -> "ran")));
        outOfThreads = false;
        clock.advance(MINUTE);
        gate.awaitArrivals(1);
        assertFalse(task.isDone());
    }

    @Test
    void shutdownFinishesThoughNoThreadEverStarted() throws Exception {
        ScheduledPool pool = scheduled();
        outOfThreads = true;
        assertThrows(RejectedExecutionException.class, () -> pool.schedule(NOTHING, MINUTE));
        assertThrows(RejectedExecutionException.class, () -> pool.schedule(NOTHING, ZERO));
        pool.shutdown();

        assertTerminates(pool);
    }
}

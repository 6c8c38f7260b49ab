package dev.sluice.scheduling;

import static dev.sluice.support.Fixture.HOUR;
import static dev.sluice.support.Fixture.MINUTE;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.failureOf;
import static dev.sluice.support.Fixture.inBackground;
import static dev.sluice.support.Fixture.resultOf;
import static java.time.Duration.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.ScheduledPool;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code maxTimers}, with each reject handler. */
@SuppressWarnings("FutureReturnValueIgnored")
class TimerAdmissionTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ClockProbe clock = fixture.clock();

    private Future<?> holder;

    private ScheduledPool full(UnaryOperator<Sluice.Builder> settings) {
        ScheduledPool pool = fixture.scheduled(builder -> settings.apply(builder.maxTimers(1)));
        holder = pool.schedule(NOTHING, HOUR);
        return pool;
    }

    private RejectedExecutionException assertRejects(ScheduledPool pool) {
        RejectedExecutionException rejection =
                assertThrows(RejectedExecutionException.class, () -> pool.schedule(NOTHING, MINUTE));
        assertFalse(holder.isDone());
        assertEquals(1, pool.stats().rejected());
        assertEquals(2, pool.stats().submitted());
        return rejection;
    }

    @Test
    void abortGivesTheNumbersAndPlainTasksStillGetIn() throws Exception {
        ScheduledPool pool = full(builder -> builder);

        assertMentions(assertRejects(pool), "Pool \"p\"", "it is full", "1 of maxTimers 1 pending");
        assertEquals(1, resultOf(pool.submit(() -> 1)));
    }

    @Test
    void permitIsFreeOnceATimerIsCancelledOrHasItsResult() throws Exception {
        ScheduledPool pool = full(builder -> builder);
        holder.cancel(false);
        for (int i = 0; i < 200; i++) {
            pool.schedule(NOTHING, ZERO).get();
        }

        assertEquals(200, pool.stats().completed());
    }

    @Test
    void periodicTaskKeepsItsPermitWhileItRuns() throws Exception {
        ScheduledPool pool = fixture.scheduled(builder -> builder.maxTimers(1));
        Gate gate = fixture.gate();
        pool.scheduleAtFixedRate(gate, ZERO, MINUTE);
        gate.awaitArrivals(1);

        assertThrows(RejectedExecutionException.class, () -> pool.schedule(NOTHING, MINUTE));
    }

    @Test
    void handlersThatWouldRunATimerEarlyRejectIt() {
        List<UnaryOperator<Sluice.Builder>> handlers = List.of(
                builder -> builder.onReject(RejectHandler.callerRuns()),
                builder -> builder.onReject(rejection -> rejection.forwardTo(Runnable::run)),
                builder -> builder.onReject(new ThreadPoolExecutor.CallerRunsPolicy()),
                builder -> builder.onReject((task, executor) -> task.run()));

        handlers.forEach(handler -> assertMentions(assertRejects(full(handler)), "would run it early"));
    }

    @Test
    void discardOldestEvictsNoTimer() {
        assertRejects(full(builder -> builder.onReject(RejectHandler.discardOldest())));
        assertRejects(full(builder -> builder.onReject(new ThreadPoolExecutor.DiscardOldestPolicy())));
    }

    @Test
    void discardCancelsTheNewTimer() {
        ScheduledPool pool = full(builder -> builder.onReject(RejectHandler.discard()));

        assertTrue(pool.schedule(NOTHING, MINUTE).isCancelled());
        assertTrue(pool.scheduleAtFixedRate(NOTHING, ZERO, MINUTE).isCancelled());
        assertEquals(2, pool.stats().discarded());
        assertEquals(1, pool.stats().scheduled());
    }

    @Test
    void blockWaitsForAPermitAndTheDelayCountsFromTheCall() throws Exception {
        ScheduledPool pool = full(builder -> builder.onReject(RejectHandler.block()));
        Future<Future<Integer>> blocked = inBackground(() -> pool.schedule(() -> 1, MINUTE));
        eventually().until(() -> pool.stats().blockedSubmitters() == 1);
        clock.advance(HOUR);

        assertEquals(1, resultOf(resultOf(blocked)));
    }

    @Test
    void blockEndsAtItsTimeoutOrAtShutdown() {
        ScheduledPool timed = full(builder -> builder.onReject(RejectHandler.block(ZERO.plusSeconds(1))));
        ScheduledPool untimed = full(builder -> builder.onReject(RejectHandler.block()));
        Future<?> late = inBackground(() -> timed.schedule(NOTHING, MINUTE));
        Future<?> shutOut = inBackground(() -> untimed.schedule(NOTHING, MINUTE));
        clock.awaitParked(4); // The two submitters and the two timer threads.
        clock.advance(MINUTE);
        untimed.shutdown();

        assertMentions(assertInstanceOf(RejectedExecutionException.class, failureOf(late)), "No room came");
        assertMentions(assertInstanceOf(RejectedExecutionException.class, failureOf(shutOut)), "shut down");
    }
}

package dev.sluice.model;

import static dev.sluice.model.ModelChecker.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolStats;
import dev.sluice.api.ScheduledPool;
import dev.sluice.model.ModelRun.Flag;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The hand-offs between the threads that keep time, workers and callers. A timer that is left behind is a hang. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
@SuppressWarnings("FutureReturnValueIgnored")
class TimeModelTest {

    /** Shorter than an idle timer thread stays, so that a cancel leaves it parked. */
    private static final Duration TICK = Duration.ofMillis(1);

    private static final Duration LINGER = Duration.ofSeconds(1);
    private static final Duration NEVER = Duration.ofHours(1);

    @Test
    void timerThatRacesShutdownIsRejectedOrCancelled() throws Exception {
        explore(80, model -> scheduleAgainst(model, Pool::shutdown));
    }

    @Test
    void timerThatRacesShutdownNowIsRejectedOrHandedBack() throws Exception {
        explore(80, model -> scheduleAgainst(model, Pool::shutdownNow));
    }

    private static void scheduleAgainst(ModelRun model, Consumer<Pool> stop) throws Exception {
        ScheduledPool pool = scheduled(
                model, builder -> builder.cancelTimersOnShutdown().onReject(rejection -> rejection.discard()));
        model.fork(() -> stop.accept(pool));
        Future<?> timer = pool.schedule(() -> {}, NEVER);
        PoolStats stats = model.awaitEnd();
        assertTrue(timer.isCancelled());
        assertEquals(2, stats.submitted());
        assertEquals(2, stats.cancelled() + stats.discarded() + stats.handedBack());
    }

    @Test
    void timerOnANewStripeIsSeenByAThreadThatIsExiting() throws Exception {
        explore(200, model -> {
            ScheduledPool pool = scheduled(model, builder -> builder);
            model.elapse(TICK);
            model.awaitParked(1);
            model.moveToStripe(1);

            model.elapse(LINGER);
            Future<?> timer = pool.schedule(() -> {}, TICK);

            model.withoutPreemption(() -> {
                model.awaitParked(1);
                model.elapse(TICK);
                return timer.get();
            });
        });
    }

    @Test
    void timerIsNotRejectedWhileThePermitsMoveBetweenStripes() throws Exception {
        explore(200, model -> {
            ScheduledPool pool = model.scheduledPool(
                    builder -> builder.threads(1).maxTimers(2).cancelTimersOnShutdown());
            Future<?> held = model.untilParked(() -> pool.schedule(() -> {}, NEVER));
            model.withoutPreemption(() -> {
                Future<?> freed = pool.schedule(() -> {}, NEVER);
                model.moveToStripe(1);
                freed.cancel(false);
                model.moveToStripe(0);
                return null;
            });
            // The free permit moves from the second stripe to the first, and at no time is there none.
            model.fork(() -> model.withoutPreemption(() -> {
                held.cancel(false);
                model.moveToStripe(1);
                return pool.schedule(() -> {}, NEVER);
            }));
            pool.schedule(() -> {}, NEVER);
            model.joinForks();
        });
    }

    @Test
    void cancelThatRacesTheFiringFreesThePlaceAtOnce() throws Exception {
        explore(80, model -> {
            ScheduledPool pool = scheduled(model, builder -> builder);
            Flag release = model.flag();
            model.untilParked(() -> pool.submit(release::await));
            Future<?> timer = model.withoutPreemption(() -> pool.schedule(() -> {}, TICK));
            model.elapse(TICK);
            assertTrue(timer.cancel(false));
            model.withoutPreemption(() -> {
                assertEquals(2, model.stats().cancelled());
                release.raise();
                pool.shutdown();
                return null;
            });
            assertEquals(3, model.awaitEnd().submitted());
        });
    }

    @Test
    void periodicTaskIsNotSetAgainBehindAShutdown() throws Exception {
        explore(150, model -> endPeriodicTaskAfterARun(model, false));
    }

    @Test
    void periodicTaskIsNotSetAgainBehindACancel() throws Exception {
        explore(150, model -> endPeriodicTaskAfterARun(model, true));
    }

    /** The ending is one step, which the search puts at each point of the worker's rescheduling. */
    private static void endPeriodicTaskAfterARun(ModelRun model, boolean cancel) throws Exception {
        ScheduledPool pool = scheduled(model, builder -> builder);
        Flag ran = model.flag();
        model.withoutPreemption(() -> {
            Future<?> task = pool.scheduleAtFixedRate(ran::raise, Duration.ZERO, NEVER);
            ran.await();
            assertTrue(!cancel || task.cancel(false));
            pool.shutdown();
            model.awaitEnd();
            assertTrue(task.isCancelled());
            return null;
        });
    }

    /** A pool of one thread, which has had one timer cancelled, and whose timer thread is parked for a tick. */
    private static ScheduledPool scheduled(ModelRun model, UnaryOperator<Sluice.Builder> settings) throws Exception {
        ScheduledPool pool = model.scheduledPool(builder -> settings.apply(builder.threads(1)));
        Future<?> first = model.untilParked(() -> pool.schedule(() -> {}, TICK));
        model.withoutPreemption(() -> first.cancel(false));
        return pool;
    }
}

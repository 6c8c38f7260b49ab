package dev.sluice.model;

import static dev.sluice.model.ModelChecker.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolStats;
import dev.sluice.api.ScheduledPool;
import dev.sluice.model.ModelRun.Flag;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The hand-overs between the threads that keep time, workers and callers. A timer that is left behind is a hang. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
@SuppressWarnings("FutureReturnValueIgnored")
class TimeModelTest {

    /** Shorter than a clock's thread lingers, so that a cancel leaves it asleep. */
    private static final Duration TICK = Duration.ofMillis(1);

    private static final Duration LINGER = Duration.ofSeconds(1);
    private static final Duration NEVER = Duration.ofHours(1);

    @Test
    void timerThatRacesShutdownIsRefusedOrCancelled() throws Exception {
        explore(80, stage -> scheduleAgainst(stage, Pool::shutdown));
    }

    @Test
    void timerThatRacesShutdownNowIsRefusedOrHandedBack() throws Exception {
        explore(80, stage -> scheduleAgainst(stage, Pool::shutdownNow));
    }

    private static void scheduleAgainst(ModelRun stage, Consumer<Pool> stop) throws Exception {
        ScheduledPool pool = scheduled(
                stage, builder -> builder.cancelTimersOnShutdown().onReject(rejection -> rejection.discard()));
        stage.fork(() -> stop.accept(pool));
        Future<?> timer = pool.schedule(() -> {}, NEVER);
        PoolStats stats = stage.awaitEnd();
        assertTrue(timer.isCancelled());
        assertEquals(2, stats.submitted());
        assertEquals(2, stats.cancelled() + stats.discarded() + stats.handedBack());
    }

    @Test
    void timerOnANewDialIsSeenByAThreadThatIsLeaving() throws Exception {
        explore(200, stage -> {
            ScheduledPool pool = scheduled(stage, builder -> builder);
            stage.elapse(TICK);
            stage.awaitSleepers(1);
            stage.moveToStripe(1);

            stage.elapse(LINGER);
            Future<?> timer = pool.schedule(() -> {}, TICK);

            stage.quietly(() -> {
                stage.awaitSleepers(1);
                stage.elapse(TICK);
                return timer.get();
            });
        });
    }

    @Test
    void timerIsNotRefusedWhileThePlacesMoveBetweenStripes() throws Exception {
        explore(200, stage -> {
            ScheduledPool pool = stage.scheduledPool(
                    builder -> builder.threads(1).maxTimers(2).cancelTimersOnShutdown());
            Future<?> held = stage.untilAsleep(() -> pool.schedule(() -> {}, NEVER));
            stage.quietly(() -> {
                Future<?> freed = pool.schedule(() -> {}, NEVER);
                stage.moveToStripe(1);
                freed.cancel(false);
                stage.moveToStripe(0);
                return null;
            });
            // The free place moves from the second stripe to the first, and at no time is there none.
            stage.fork(() -> stage.quietly(() -> {
                held.cancel(false);
                stage.moveToStripe(1);
                return pool.schedule(() -> {}, NEVER);
            }));
            pool.schedule(() -> {}, NEVER);
            stage.joinForks();
        });
    }

    @Test
    void cancelThatRacesTheFiringFreesThePlaceAtOnce() throws Exception {
        explore(80, stage -> {
            ScheduledPool pool = scheduled(stage, builder -> builder);
            Flag release = stage.flag();
            stage.untilAsleep(() -> pool.submit(release::await));
            Future<?> timer = stage.quietly(() -> pool.schedule(() -> {}, TICK));
            stage.elapse(TICK);
            assertTrue(timer.cancel(false));
            stage.quietly(() -> {
                assertEquals(2, stage.stats().cancelled());
                release.raise();
                pool.shutdown();
                return null;
            });
            assertEquals(3, stage.awaitEnd().submitted());
        });
    }

    @Test
    void periodicTaskIsNotSetAgainBehindAShutdown() throws Exception {
        explore(150, stage -> endPeriodicTaskAfterARun(stage, false));
    }

    @Test
    void periodicTaskIsNotSetAgainBehindACancel() throws Exception {
        explore(150, stage -> endPeriodicTaskAfterARun(stage, true));
    }

    /** The ending is one step, which the search puts at each point of the worker's way back to the clock. */
    private static void endPeriodicTaskAfterARun(ModelRun stage, boolean cancel) throws Exception {
        ScheduledPool pool = scheduled(stage, builder -> builder);
        Flag ran = stage.flag();
        stage.quietly(() -> {
            Future<?> task = pool.scheduleAtFixedRate(ran::raise, Duration.ZERO, NEVER);
            ran.await();
            assertTrue(!cancel || task.cancel(false));
            pool.shutdown();
            stage.awaitEnd();
            assertTrue(task.isCancelled());
            return null;
        });
    }

    @Test
    void taskThatRacesItsQueueDeadlineRunsOrExpires() throws Exception {
        explore(200, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(1).queueCapacity(1));
            Flag release = stage.flag();
            Flag released = stage.flag();
            AtomicInteger runs = new AtomicInteger();
            stage.untilAsleep(() -> pool.submit(() -> {
                release.await();
                released.raise();
            }));
            Future<?> future =
                    stage.untilAsleep(() -> pool.submitWithin(Deadlines.inQueue(TICK), runs::incrementAndGet));
            stage.quietly(() -> {
                pool.shutdown();
                release.raise();
                released.await();
                stage.elapse(TICK);
                return null;
            });
            PoolStats stats = stage.awaitEnd();
            assertEquals(succeeds(future) ? 1 : 0, runs.get());
            assertEquals(1 - runs.get(), stats.expired());
            assertEquals(1 + runs.get(), stats.completed());
        });
    }

    @Test
    void runDeadlineNeverInterruptsAThreadThatHasLeftTheTask() throws Exception {
        explore(150, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(1).queueCapacity(1));
            Flag release = stage.flag();
            stage.untilAsleep(() -> pool.submit(release::await));
            Flag finish = stage.flag();
            Flag ended = stage.flag();
            // The queue limit only starts the deadline thread. A fork runs the task, so as to look at its flag after.
            Future<?> future = stage.untilAsleep(
                    () -> pool.submitWithin(Deadlines.inQueue(TICK).withRun(TICK), Executors.callable(finish::await)));
            stage.forkSleeper(() -> {
                ((Runnable) future).run();
                ended.await();
                assertFalse(Thread.interrupted());
            });
            stage.quietly(() -> {
                stage.elapse(TICK);
                finish.raise();
                return null;
            });
            succeeds(future);
            stage.quietly(() -> {
                ended.raise();
                stage.joinForks();
                release.raise();
                return null;
            });
        });
    }

    private static boolean succeeds(Future<?> future) throws InterruptedException {
        try {
            future.get();
            return true;
        } catch (ExecutionException e) {
            return false;
        }
    }

    /** A pool of one thread, which has had one timer cancelled, and whose timer thread is asleep for a tick. */
    private static ScheduledPool scheduled(ModelRun stage, UnaryOperator<Sluice.Builder> settings) throws Exception {
        ScheduledPool pool = stage.scheduledPool(builder -> settings.apply(builder.threads(1)));
        Future<?> first = stage.untilAsleep(() -> pool.schedule(() -> {}, TICK));
        stage.quietly(() -> first.cancel(false));
        return pool;
    }
}

package dev.sluice.model;

import static dev.sluice.model.ModelChecker.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.sluice.api.Deadlines;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolStats;
import dev.sluice.model.ModelRun.Flag;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The races between deadlines, their shared alarms, and workers. A deadline or a thread that is left behind is a hang. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
@SuppressWarnings("FutureReturnValueIgnored")
class DeadlineModelTest {

    private static final Duration TICK = Duration.ofMillis(1);
    private static final Duration HALF_TICK = TICK.dividedBy(2);
    private static final Duration NEVER = Duration.ofHours(1);

    @Test
    void taskThatIsQueuedDuringASweepStillExpires() throws Exception {
        explore(200, model -> {
            Pool pool = model.pool(builder -> builder.threads(1));
            Flag release = model.flag();
            model.withoutPreemption(() -> {
                pool.submitWithin(Deadlines.running(NEVER), Executors.callable(release::await));
                model.awaitParked(2);
                pool.submitWithin(Deadlines.inQueue(TICK), () -> 1).cancel(false);
                model.awaitParked(3);
                return sweep(model);
            });
            Future<?> racing = pool.submitWithin(Deadlines.inQueue(TICK), () -> 1);
            model.withoutPreemption(() -> {
                model.awaitParked(3);
                model.elapse(TICK);
                assertFalse(succeeds(racing));
                release.raise();
                return null;
            });
        });
    }

    @Test
    void taskThatStartsAsItsWorkersAlarmFiresStillTimesOut() throws Exception {
        explore(200, model -> {
            Pool pool = model.pool(builder -> builder.threads(1));
            Flag release = model.flag();
            Future<?> racing = model.withoutPreemption(() -> {
                leaveAlarmSet(model, pool, () -> pool.submit(release::await));
                Future<?> next = pool.submitWithin(Deadlines.running(TICK), Executors.callable(model::awaitInterrupt));
                model.elapse(HALF_TICK);
                release.raise();
                return next;
            });
            model.withoutPreemption(() -> {
                model.awaitParked(2);
                model.elapse(TICK);
                assertFalse(succeeds(racing));
                return null;
            });
        });
    }

    @Test
    void alarmIsNotSetAgainBehindAWorkerThatRetires() throws Exception {
        explore(200, model -> {
            Pool pool = model.pool(builder -> builder.threads(1));
            Flag release = model.flag();
            model.withoutPreemption(() -> {
                leaveAlarmSet(
                        model,
                        pool,
                        () -> pool.submitWithin(Deadlines.running(TICK), Executors.callable(release::await)));
                pool.shutdown();
                model.awaitParked(2);
                model.elapse(HALF_TICK);
                release.raise();
                return model.awaitEnd();
            });
        });
    }

    /** Leaves the worker in the task that {@code submitNext} submits, with an earlier task's alarm due in half a tick. */
    private static void leaveAlarmSet(ModelRun model, Pool pool, Runnable submitNext) {
        Flag release = model.flag();
        pool.submitWithin(Deadlines.running(TICK), Executors.callable(release::await));
        submitNext.run();
        model.awaitParked(2);
        model.elapse(HALF_TICK);
        release.raise();
        model.awaitParked(2);
    }

    /** Lets the sweep come that a queue limit of one tick has asked for. */
    private static boolean sweep(ModelRun model) {
        model.elapse(HALF_TICK);
        return true;
    }

    @Test
    void taskThatRacesItsQueueDeadlineRunsOrExpires() throws Exception {
        explore(200, model -> {
            Pool pool = model.pool(builder -> builder.threads(1).queueCapacity(1));
            Flag release = model.flag();
            Flag released = model.flag();
            AtomicInteger runs = new AtomicInteger();
            model.untilParked(() -> pool.submit(() -> {
                release.await();
                released.raise();
            }));
            Future<?> future =
                    model.untilParked(() -> pool.submitWithin(Deadlines.inQueue(TICK), runs::incrementAndGet));
            model.untilParked(() -> sweep(model));
            model.withoutPreemption(() -> {
                pool.shutdown();
                release.raise();
                released.await();
                model.elapse(TICK);
                return null;
            });
            PoolStats stats = model.awaitEnd();
            assertEquals(succeeds(future) ? 1 : 0, runs.get());
            assertEquals(1 - runs.get(), stats.expired());
            assertEquals(1 + runs.get(), stats.completed());
        });
    }

    @Test
    void runDeadlineNeverInterruptsAThreadThatHasLeftTheTask() throws Exception {
        explore(150, model -> {
            Pool pool = model.pool(builder -> builder.threads(1).queueCapacity(1));
            Flag release = model.flag();
            model.untilParked(() -> pool.submit(release::await));
            Flag finish = model.flag();
            Flag ended = model.flag();
            // A fork runs the task, so as to look at its flag after.
            Future<?> future = model.withoutPreemption(
                    () -> pool.submitWithin(Deadlines.running(TICK), Executors.callable(finish::await)));
            model.forkParked(() -> {
                ((Runnable) future).run();
                ended.await();
                assertFalse(Thread.interrupted());
            });
            model.withoutPreemption(() -> {
                model.awaitParked(3);
                model.elapse(TICK);
                finish.raise();
                return null;
            });
            succeeds(future);
            model.withoutPreemption(() -> {
                ended.raise();
                model.joinForks();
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
}

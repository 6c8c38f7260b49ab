package dev.sluice.model;

import static dev.sluice.model.ModelChecker.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.Deadlines;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolStats;
import dev.sluice.internal.queue.IndexedElement;
import dev.sluice.internal.queue.SegmentedQueue;
import dev.sluice.internal.task.ExpirySweep;
import dev.sluice.internal.time.Alarm;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.time.RunAlarm;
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

    private static final class QueuedTask extends IndexedElement implements Runnable, ExpirySweep.Expiring {
        volatile boolean hasAlarm;

        @Override
        public void setQueueAlarm() {
            hasAlarm = true;
        }

        @Override
        public void run() {}
    }

    private record RunningTask(long runEndsAt) implements RunAlarm.Limited {
        @Override
        public void timeOut() {
            throw new AssertionError("no time has passed");
        }
    }

    @Test
    void taskThatIsQueuedDuringASweepGetsItsAlarmOrAnotherSweep() throws Exception {
        explore(200, model -> {
            AlarmScheduler alarms = model.alarmsWithoutThread();
            SegmentedQueue<Runnable> queue = model.slots();
            ExpirySweep sweep = new ExpirySweep(queue, () -> alarms);
            QueuedTask first = new QueuedTask();
            QueuedTask racing = new QueuedTask();
            Alarm due = model.withoutPreemption(() -> {
                queue.offer(first);
                sweep.covers(first, 0, 100);
                return alarms.alarms().get(0);
            });
            model.fork(() -> model.withoutPreemption(() -> queue.offer(racing) && sweep.covers(racing, 0, 100)));
            due.fire();
            model.joinForks();
            assertTrue(racing.hasAlarm || alarms.size() == 1);
        });
    }

    @Test
    void taskThatStartsAsItsWorkersAlarmFiresHasTheAlarmSet() throws Exception {
        explore(200, model -> {
            AlarmScheduler alarms = model.alarmsWithoutThread();
            RunAlarm alarm = new RunAlarm(alarms);
            model.withoutPreemption(() -> {
                alarm.onStart(new RunningTask(100));
                alarm.onEnd();
                return null;
            });
            model.fork(alarm::fire);
            alarm.onStart(new RunningTask(200));
            model.joinForks();
            assertEquals(1, alarms.size());
        });
    }

    @Test
    void alarmIsNotSetAgainBehindAWorkerThatRetires() throws Exception {
        explore(200, model -> {
            AlarmScheduler alarms = model.alarmsWithoutThread();
            RunAlarm alarm = new RunAlarm(alarms);
            model.withoutPreemption(() -> {
                alarm.onStart(new RunningTask(100));
                return null;
            });
            model.fork(() -> {
                alarm.onEnd();
                alarm.cancel();
            });
            alarm.fire();
            model.joinForks();
            assertEquals(0, alarms.size());
        });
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

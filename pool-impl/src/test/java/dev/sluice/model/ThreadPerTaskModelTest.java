package dev.sluice.model;

import static dev.sluice.model.ModelChecker.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.api.Growth;
import dev.sluice.api.Pool;
import dev.sluice.model.ModelRun.Flag;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** With a thread for each task, permits change hands without a lock. The cap, the bound and the order must still hold. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class ThreadPerTaskModelTest {

    private static Pool onePermit(ModelRun run, int capacity) {
        return run.pool(builder -> Internals.threadPerTask(builder)
                .coreThreads(0)
                .maxThreads(1)
                .growth(Growth.THREADS_FIRST)
                .queueCapacity(capacity));
    }

    @Test
    void callerThatHasItsResultMaySubmitTheNext() throws Exception {
        explore(300, run -> {
            Pool pool = onePermit(run, 0);
            assertEquals(1, run.withoutPreemption(() -> pool.submit(() -> 1)).get());
            assertEquals(2, pool.submit(() -> 2).get());
        });
    }

    @Test
    void tasksQueuedAsThePermitIsReleasedRunInOrder() throws Exception {
        explore(300, run -> {
            Pool pool = onePermit(run, 2);
            AtomicInteger last = new AtomicInteger();
            run.withoutPreemption(() -> pool.tryExecute(() -> {}));
            Future<Integer> first = pool.submit(last::incrementAndGet);
            Future<Integer> second = pool.submit(last::incrementAndGet);
            assertEquals(1, first.get());
            assertEquals(2, second.get());
        });
    }

    @Test
    void workerThatExitsIsRoomForExactlyOneTask() throws Exception {
        explore(400, run -> {
            Pool pool = onePermit(run, 0);
            Flag release = run.flag();
            AtomicBoolean tookOne = new AtomicBoolean();
            run.withoutPreemption(() -> pool.submit(() -> {})).get();

            run.fork(() -> tookOne.set(pool.tryExecute(release::await)));
            boolean tookOther = pool.tryExecute(release::await);
            run.joinForks();
            release.raise();

            assertNotEquals(tookOne.get(), tookOther);
        });
    }

    @Test
    void taskThatRacesShutdownIsRunOrRejected() throws Exception {
        explore(200, run -> {
            Pool pool = onePermit(run, 1);
            AtomicInteger runs = new AtomicInteger();
            run.withoutPreemption(() -> pool.tryExecute(() -> {}));

            run.fork(pool::shutdown);
            boolean accepted = pool.tryExecute(runs::incrementAndGet);
            run.awaitEnd();

            assertEquals(accepted ? 1 : 0, runs.get());
        });
    }

    @Test
    void poolIsNotIdleWhileASuccessorIsStarting() throws Exception {
        explore(300, run -> {
            Pool pool = onePermit(run, 1);
            Flag release = run.flag();
            AtomicBoolean ran = new AtomicBoolean();
            run.withoutPreemption(() -> pool.tryExecute(release::await) && pool.tryExecute(() -> ran.set(true)));

            release.raise();

            assertTrue(!pool.awaitIdle(Duration.ZERO) || ran.get());
        });
    }
}

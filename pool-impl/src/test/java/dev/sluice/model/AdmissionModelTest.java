package dev.sluice.model;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;
import static dev.sluice.model.ModelChecker.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Growth;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.model.ModelRun.Flag;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A running pool refuses no task that it has room for, and leaves none without a thread that it is owed. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class AdmissionModelTest {

    private static final Duration KEEP_ALIVE = Duration.ofSeconds(60);

    @Test
    void callerThatHasItsResultMaySubmitTheNext() throws Exception {
        explore(300, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(1).queueCapacity(0));
            assertEquals(1, stage.quietly(() -> pool.submit(() -> 1)).get());
            assertEquals(2, pool.submit(() -> 2).get());
        });
    }

    @Test
    void queueIsNotFullWhileItsWorkerIsStillWaking() throws Exception {
        explore(100, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(1).queueCapacity(1));
            Flag release = stage.flag();
            stage.startIdleWorker();
            assertTrue(pool.tryExecute(release::await));
            assertTrue(pool.tryExecute(() -> {}));
            boolean tookAThird = pool.tryExecute(() -> {});
            release.raise();
            assertFalse(tookAThird);
        });
    }

    @Test
    void blockedSubmitterWakesWhenTheWorkerIsFree() throws Exception {
        explore(300, stage -> {
            Pool pool =
                    stage.pool(builder -> builder.threads(1).queueCapacity(0).onReject(RejectHandler.block()));
            Flag release = stage.flag();
            stage.untilAsleep(() -> pool.submit(release::await));
            release.raise();
            pool.submit(() -> {}).get();
        });
    }

    @Test
    void taskThatArrivesAsTheLastWorkerRetiresIsRun() throws Exception {
        explore(300, stage -> poolWhoseWorkerExpires(stage, 1).submit(() -> {}).get());
    }

    @Test
    void handOffThatArrivesAsTheLastWorkerRetiresIsRun() throws Exception {
        explore(300, stage -> poolWhoseWorkerExpires(stage, 0).submit(() -> {}).get());
    }

    @Test
    void tasksThatNeedEachOtherGetTheCoreThreads() throws Exception {
        explore(300, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(2).queueCapacity(2));
            stage.startIdleWorker();
            stage.startIdleWorker();
            Flag met = stage.flag();
            Future<?> first = pool.submit(met::await);
            pool.execute(met::raise);
            first.get();
        });
    }

    @Test
    void tasksThatNeedEachOtherGetNewThreadsFirst() throws Exception {
        explore(300, stage -> {
            Pool pool = stage.pool(builder ->
                    builder.coreThreads(1).maxThreads(2).queueCapacity(2).growth(Growth.THREADS_FIRST));
            stage.startIdleWorker();
            Flag firstStarted = stage.flag();
            Flag secondStarted = stage.flag();
            stage.fork(() -> pool.execute(() -> meet(firstStarted, secondStarted)));
            pool.submit(() -> meet(secondStarted, firstStarted)).get();
        });
    }

    @Test
    void workerThatRetiresIsNotCountedAsRoom() throws Exception {
        explore(400, stage -> {
            Pool pool = poolWhoseWorkerExpires(stage, 0);
            Flag release = stage.flag();
            AtomicBoolean tookOne = new AtomicBoolean();
            stage.fork(() -> tookOne.set(pool.tryExecute(release::await)));
            boolean tookOther = pool.tryExecute(release::await);
            stage.joinForks();
            release.raise();
            assertNotEquals(tookOne.get(), tookOther);
        });
    }

    @Test
    void workerThatRunsACallbackIsNotCountedAsFree() throws Exception {
        explore(300, stage -> {
            Pool pool = stage.pool(builder ->
                    builder.coreThreads(0).maxThreads(2).queueCapacity(0).growth(Growth.THREADS_FIRST));
            Flag listening = stage.flag();
            Flag secondRan = stage.flag();
            ListenableFuture<?> first = stage.untilAsleep(() -> pool.submit(listening::await));
            first.addListener(secondRan::await, directExecutor());
            listening.raise();
            first.get();
            pool.submit(secondRan::raise).get();
        });
    }

    private static Pool poolWhoseWorkerExpires(ModelRun stage, int capacity) throws Exception {
        Pool pool = stage.pool(builder ->
                builder.coreThreads(0).maxThreads(1).keepAlive(KEEP_ALIVE).queueCapacity(capacity));
        stage.startIdleWorker();
        stage.elapse(KEEP_ALIVE);
        return pool;
    }

    private static void meet(Flag mine, Flag theirs) {
        mine.raise();
        theirs.await();
    }
}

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

/** A running pool rejects no task that it has room for, and leaves none without a thread that it is owed. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class AdmissionModelTest {

    private static final Duration KEEP_ALIVE = Duration.ofSeconds(60);

    @Test
    void callerThatHasItsResultMaySubmitTheNext() throws Exception {
        explore(300, model -> {
            Pool pool = model.pool(builder -> builder.threads(1).queueCapacity(0));
            assertEquals(1, model.withoutPreemption(() -> pool.submit(() -> 1)).get());
            assertEquals(2, pool.submit(() -> 2).get());
        });
    }

    @Test
    void queueIsNotFullWhileItsWorkerIsStillWaking() throws Exception {
        explore(100, model -> {
            Pool pool = model.pool(builder -> builder.threads(1).queueCapacity(1));
            Flag release = model.flag();
            model.startIdleWorker();
            assertTrue(pool.tryExecute(release::await));
            assertTrue(pool.tryExecute(() -> {}));
            boolean tookAThird = pool.tryExecute(() -> {});
            release.raise();
            assertFalse(tookAThird);
        });
    }

    @Test
    void blockedSubmitterWakesWhenTheWorkerIsFree() throws Exception {
        explore(300, model -> {
            Pool pool =
                    model.pool(builder -> builder.threads(1).queueCapacity(0).onReject(RejectHandler.block()));
            Flag release = model.flag();
            model.untilParked(() -> pool.submit(release::await));
            release.raise();
            pool.submit(() -> {}).get();
        });
    }

    @Test
    void taskThatArrivesAsTheLastWorkerRetiresIsRun() throws Exception {
        explore(300, model -> poolWhoseWorkerExpires(model, 1).submit(() -> {}).get());
    }

    @Test
    void handOffThatArrivesAsTheLastWorkerRetiresIsRun() throws Exception {
        explore(300, model -> poolWhoseWorkerExpires(model, 0).submit(() -> {}).get());
    }

    @Test
    void tasksThatNeedEachOtherGetTheCoreThreads() throws Exception {
        explore(300, model -> {
            Pool pool = model.pool(builder -> builder.threads(2).queueCapacity(2));
            model.startIdleWorker();
            model.startIdleWorker();
            Flag met = model.flag();
            Future<?> first = pool.submit(met::await);
            pool.execute(met::raise);
            first.get();
        });
    }

    @Test
    void tasksThatNeedEachOtherGetNewThreadsFirst() throws Exception {
        explore(300, model -> {
            Pool pool = model.pool(builder ->
                    builder.coreThreads(1).maxThreads(2).queueCapacity(2).growth(Growth.THREADS_FIRST));
            model.startIdleWorker();
            Flag firstStarted = model.flag();
            Flag secondStarted = model.flag();
            model.fork(() -> pool.execute(() -> meet(firstStarted, secondStarted)));
            pool.submit(() -> meet(secondStarted, firstStarted)).get();
        });
    }

    @Test
    void workerThatRetiresIsNotCountedAsRoom() throws Exception {
        explore(400, model -> {
            Pool pool = poolWhoseWorkerExpires(model, 0);
            Flag release = model.flag();
            AtomicBoolean tookOne = new AtomicBoolean();
            model.fork(() -> tookOne.set(pool.tryExecute(release::await)));
            boolean tookOther = pool.tryExecute(release::await);
            model.joinForks();
            release.raise();
            assertNotEquals(tookOne.get(), tookOther);
        });
    }

    @Test
    void workerThatRunsACallbackIsNotCountedAsFree() throws Exception {
        explore(300, model -> {
            Pool pool = model.pool(builder ->
                    builder.coreThreads(0).maxThreads(2).queueCapacity(0).growth(Growth.THREADS_FIRST));
            Flag listening = model.flag();
            Flag secondRan = model.flag();
            ListenableFuture<?> first = model.untilParked(() -> pool.submit(listening::await));
            first.addListener(secondRan::await, directExecutor());
            listening.raise();
            first.get();
            pool.submit(secondRan::raise).get();
        });
    }

    private static Pool poolWhoseWorkerExpires(ModelRun model, int capacity) throws Exception {
        Pool pool = model.pool(builder ->
                builder.coreThreads(0).maxThreads(1).keepAlive(KEEP_ALIVE).queueCapacity(capacity));
        model.startIdleWorker();
        model.elapse(KEEP_ALIVE);
        return pool;
    }

    private static void meet(Flag mine, Flag theirs) {
        mine.raise();
        theirs.await();
    }
}

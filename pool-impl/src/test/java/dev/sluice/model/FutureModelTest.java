package dev.sluice.model;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;
import static dev.sluice.model.ModelChecker.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolStats;
import dev.sluice.model.ModelRun.Flag;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** However run, cancel and get interleave, a future ends once, and everybody is told the same ending. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class FutureModelTest {

    @Test
    void getAgreesWithACancelThatRacesTheRun() throws Exception {
        explore(400, stage -> {
            Future<Integer> future = futureAboutToRun(stage);
            AtomicBoolean cancelled = new AtomicBoolean();
            stage.fork(() -> cancelled.set(future.cancel(false)));
            boolean gotResult = yieldsResult(future);
            stage.joinForks();
            assertEquals(!gotResult, cancelled.get());
            assertEquals(!gotResult, future.isCancelled());
        });
    }

    @Test
    void listenerThatRacesTheEndRunsOnce() throws Exception {
        explore(200, stage -> {
            ListenableFuture<Integer> future = futureAboutToRun(stage);
            AtomicInteger calls = new AtomicInteger();
            future.addListener(calls::incrementAndGet, directExecutor());
            future.addListener(calls::incrementAndGet, directExecutor());
            stage.joinForks();
            assertEquals(2, calls.get());
        });
    }

    @Test
    void cancelNeverInterruptsAThreadThatHasLeftTheTask() throws Exception {
        explore(300, stage -> {
            Flag cancelReturned = stage.flag();
            Pool pool = stage.forwardingTo(task -> stage.fork(() -> {
                task.run();
                Thread.interrupted();
                cancelReturned.await();
                assertFalse(Thread.interrupted());
            }));
            Flag release = stage.flag();
            Future<?> future = stage.untilAsleep(() -> pool.submit(release::await));
            release.raise();
            future.cancel(true);
            cancelReturned.raise();
        });
    }

    @Test
    void cancelThatRacesTheWorkerIsCountedOnce() throws Exception {
        explore(200, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(1).queueCapacity(1));
            stage.startIdleWorker();
            Future<Integer> future = stage.quietly(() -> pool.submit(() -> 1));
            stage.fork(() -> future.cancel(false));
            stage.joinForks();
            boolean cancelled = future.isCancelled();
            assertTrue(future.isDone());
            pool.shutdown();
            PoolStats stats = stage.awaitEnd();
            assertEquals(cancelled ? 1 : 0, stats.cancelled());
            assertEquals(cancelled ? 1 : 2, stats.completed());
        });
    }

    private static ListenableFuture<Integer> futureAboutToRun(ModelRun stage) throws Exception {
        Pool pool = stage.forwardingTo(task -> stage.fork(task::run));
        return stage.quietly(() -> pool.submit(() -> 1));
    }

    private static boolean yieldsResult(Future<Integer> future) throws InterruptedException, ExecutionException {
        try {
            assertEquals(1, future.get());
            return true;
        } catch (CancellationException e) {
            return false;
        }
    }
}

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
        explore(400, model -> {
            Future<Integer> future = futureAboutToRun(model);
            AtomicBoolean cancelled = new AtomicBoolean();
            model.fork(() -> cancelled.set(future.cancel(false)));
            boolean gotResult = yieldsResult(future);
            model.joinForks();
            assertEquals(!gotResult, cancelled.get());
            assertEquals(!gotResult, future.isCancelled());
        });
    }

    @Test
    void listenerThatRacesTheEndRunsOnce() throws Exception {
        explore(200, model -> {
            ListenableFuture<Integer> future = futureAboutToRun(model);
            AtomicInteger calls = new AtomicInteger();
            future.addListener(calls::incrementAndGet, directExecutor());
            future.addListener(calls::incrementAndGet, directExecutor());
            model.joinForks();
            assertEquals(2, calls.get());
        });
    }

    @Test
    void cancelNeverInterruptsAThreadThatHasLeftTheTask() throws Exception {
        explore(300, model -> {
            Flag cancelReturned = model.flag();
            Pool pool = model.forwardingTo(task -> model.fork(() -> {
                task.run();
                Thread.interrupted();
                cancelReturned.await();
                assertFalse(Thread.interrupted());
            }));
            Flag release = model.flag();
            Future<?> future = model.untilParked(() -> pool.submit(release::await));
            release.raise();
            future.cancel(true);
            cancelReturned.raise();
        });
    }

    @Test
    void cancelThatRacesTheWorkerIsCountedOnce() throws Exception {
        explore(200, model -> {
            Pool pool = model.pool(builder -> builder.threads(1).queueCapacity(1));
            model.startIdleWorker();
            Future<Integer> future = model.withoutPreemption(() -> pool.submit(() -> 1));
            model.fork(() -> future.cancel(false));
            model.joinForks();
            boolean cancelled = future.isCancelled();
            assertTrue(future.isDone());
            pool.shutdown();
            PoolStats stats = model.awaitEnd();
            assertEquals(cancelled ? 1 : 0, stats.cancelled());
            assertEquals(cancelled ? 1 : 2, stats.completed());
        });
    }

    private static ListenableFuture<Integer> futureAboutToRun(ModelRun model) throws Exception {
        Pool pool = model.forwardingTo(task -> model.fork(task::run));
        return model.withoutPreemption(() -> pool.submit(() -> 1));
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

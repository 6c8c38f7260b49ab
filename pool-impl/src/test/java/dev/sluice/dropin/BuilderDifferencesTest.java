package dev.sluice.dropin;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Where a builder's pool, used as a {@link ThreadPoolExecutor}, departs from a {@code SluiceExecutor}. */
class BuilderDifferencesTest extends Contract {

    private ThreadPoolExecutor pool;

    @BeforeEach
    void build() {
        pool = (ThreadPoolExecutor)
                fixture.build(Sluice.builder("orders").threads(1).queueCapacity(1));
    }

    @Test
    void cancellingAFutureTakesItOutOfTheQueue() throws Exception {
        hold(pool);
        pool.submit(Job.quick()).cancel(false);

        assertTrue(pool.getQueue().isEmpty());
    }

    @Test
    void removingAFutureCancelsIt() throws Exception {
        hold(pool);
        Future<?> future = pool.submit(Job.quick());

        assertFalse(future instanceof FutureTask);
        assertTrue(pool.remove((Runnable) future));
        assertTrue(future.isCancelled());
    }

    @Test
    void shutdownNowCancelsAFutureAndHandsBackItsWork() throws Exception {
        hold(pool);
        Job job = Job.quick();
        Future<?> future = pool.submit(job);
        pool.shutdownNow().forEach(Runnable::run);

        assertTrue(future.isCancelled());
        assertEquals(1, job.runs());
    }

    @Test
    void aFutureMadeElsewhereIsRejectedAndNotDiscarded() throws Exception {
        pool.setRejectedExecutionHandler(new DiscardPolicy());
        hold(pool);
        fill(pool);

        assertThrows(RejectedExecutionException.class, () -> CompletableFuture.runAsync(Job.quick(), pool));
    }

    @Test
    void aFactoryThatReturnsNullGivesARejection() {
        pool.setThreadFactory(worker -> null);

        assertThrows(RejectedExecutionException.class, () -> pool.execute(Job.quick()));
    }

    @Test
    void threadsAreNamedForThePool() throws Exception {
        assertEquals("orders-1", hold(pool).thread().getName());
    }

    @Test
    void aQueueThatCameWithTasksIsServedAtOnce() throws Exception {
        Job job = Job.quick();
        fixture.manage(PoolType.BUILDER.create(1, 1, new LinkedBlockingQueue<>(List.of(job))));

        assertEquals(1, job.awaitFinish().runs());
    }

    @Test
    void aMaximumThatCannotBeReachedIsRejected() {
        assertThrows(IllegalArgumentException.class, () -> PoolType.BUILDER.create(1, 2, new LinkedBlockingQueue<>()));
    }
}

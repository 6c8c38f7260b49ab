package dev.sluice.examples.hosts;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.ListeningExecutorService;
import com.google.common.util.concurrent.MoreExecutors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GuavaTest extends PoolFixture {

    private static final Callable<Integer> FAILING = () -> Integer.parseInt("not a number");

    @Test
    void onlyTheJdkFaceNeedsADecorator() {
        assertEquals(face == Face.BUILDER, listening(1, 1).equals(executor));
    }

    @Test
    void futuresTransformCatchAndCombineOnTheWorkers() throws Exception {
        ListeningExecutorService service = listening(2, 100);
        ListenableFuture<Boolean> transformed =
                Futures.transform(service.submit(this::isOnWorker), first -> first && isOnWorker(), executor);
        ListenableFuture<Boolean> caught = Futures.catching(
                service.submit(() -> FAILING.call() > 0), NumberFormatException.class, e -> isOnWorker(), executor);
        ListenableFuture<Boolean> combined =
                Futures.whenAllSucceed(transformed, caught).call(this::isOnWorker, executor);

        assertEquals(
                List.of(true, true, true, true),
                Futures.allAsList(transformed, caught, combined, Futures.submit(this::isOnWorker, executor))
                        .get());
        assertEquals(7, service.invokeAny(List.of(FAILING, () -> 7)));
    }

    @Test
    void cancellingADerivedFutureInterruptsTheTask() throws Exception {
        CountDownLatch started = new CountDownLatch(1);
        ListenableFuture<Boolean> task = listening(1, 1).submit(() -> {
            started.countDown();
            return release.await(1, DAYS);
        });
        started.await();

        Futures.transform(task, String::valueOf, MoreExecutors.directExecutor()).cancel(true);
        assertTrue(task.isCancelled());
        assertTrue(pool.awaitIdle(PATIENCE_SECONDS, SECONDS));
    }

    @Test
    void overloadFailsTheSubmitOrTheDerivedFuture() throws Exception {
        ListeningExecutorService service = listening(1, 0);
        occupy(service);

        assertThrows(RejectedExecutionException.class, () -> service.submit(FAILING));
        ListenableFuture<String> derived = Futures.transform(Futures.immediateFuture(1), String::valueOf, executor);
        assertInstanceOf(
                RejectedExecutionException.class,
                assertThrows(ExecutionException.class, derived::get).getCause());
    }

    @Test
    void aSequentialExecutorKeepsItsOrder() throws Exception {
        createPool(4, 100);
        Executor sequential = MoreExecutors.newSequentialExecutor(executor);
        List<Integer> order = new ArrayList<>();
        IntStream.range(0, 5_000).forEach(i -> sequential.execute(() -> order.add(i)));

        assertTrue(Futures.submit(this::isOnWorker, sequential).get());
        assertEquals(IntStream.range(0, 5_000).boxed().toList(), order);
    }

    @Test
    void anExitingExecutorGetsDaemonWorkers() throws Exception {
        createPool(1, 1);
        ExecutorService exiting = MoreExecutors.getExitingExecutorService(executor, Duration.ofSeconds(1));

        assertTrue(exiting.submit(() -> isOnWorker() && Thread.currentThread().isDaemon())
                .get());
    }

    @Test
    void shutdownAndAwaitTerminationDrainsTheQueue() throws Exception {
        ListeningExecutorService service = listening(1, 1);
        occupy(service);
        ListenableFuture<Boolean> queued = service.submit(this::isOnWorker);
        service.shutdown();
        release.countDown();

        assertTrue(MoreExecutors.shutdownAndAwaitTermination(service, Duration.ofSeconds(2L * PATIENCE_SECONDS)));
        assertTrue(Futures.getDone(queued));
    }

    private ListeningExecutorService listening(int threads, int capacity) {
        createPool(threads, capacity);
        return MoreExecutors.listeningDecorator(executor);
    }
}

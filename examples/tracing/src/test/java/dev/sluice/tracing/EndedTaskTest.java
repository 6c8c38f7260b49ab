package dev.sluice.tracing;

import static dev.sluice.tracing.Probe.NO_CONTEXT;
import static dev.sluice.tracing.Probe.inRequest;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.SluiceExecutor;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Under an agent, a task that fails is counted so, and one that is dropped keeps nothing of its submitter. */
class EndedTaskTest {

    enum Drop {
        DISCARD,
        DISCARD_SUBMITTED,
        EVICT,
        CANCEL_QUEUED,
        REMOVE
    }

    private final Semaphore release = new Semaphore(0);
    private final Probe probe = new Probe();
    private SluiceExecutor executor;
    private Pool pool;

    static Stream<Arguments> everyDrop() {
        return Arrays.stream(Kind.values())
                .flatMap(kind -> Arrays.stream(Drop.values()).map(drop -> Arguments.of(kind, drop)));
    }

    @AfterEach
    void close() {
        release.release();
        executor.close();
    }

    private void occupy(Kind kind) throws InterruptedException {
        executor = kind.create();
        pool = executor.asPool();
        CountDownLatch started = new CountDownLatch(1);
        executor.execute(() -> {
            started.countDown();
            release.acquireUninterruptibly();
        });
        started.await();
    }

    private void submitAndDrop(Drop drop) throws Throwable {
        boolean refused = drop == Drop.DISCARD || drop == Drop.DISCARD_SUBMITTED;
        pool.reconfigure(
                settings -> settings.onReject(refused ? RejectHandler.discard() : RejectHandler.discardOldest()));
        if (refused) {
            executor.execute(() -> {});
        }
        inRequest(() -> {
            if (drop == Drop.DISCARD_SUBMITTED) {
                assertTrue(executor.submit((Runnable) probe).isCancelled());
            } else {
                executor.execute(probe);
            }
        });
        switch (drop) {
            case EVICT -> executor.execute(() -> {});
            case CANCEL_QUEUED -> assertEquals(1, pool.cancelQueued(task -> true));
            case REMOVE -> assertTrue(executor.remove(probe));
            case DISCARD, DISCARD_SUBMITTED -> assertEquals(1, pool.stats().discarded());
        }
        release.release();
        assertTrue(pool.awaitIdle(20, SECONDS));
    }

    @ParameterizedTest
    @MethodSource("everyDrop")
    void droppedTaskThatIsSubmittedAgainHasTheLaterContext(Kind kind, Drop drop) throws Throwable {
        occupy(kind);
        submitAndDrop(drop);

        assertEquals(inRequest(() -> executor.execute(probe)), probe.awaitContext());
    }

    @ParameterizedTest
    @MethodSource("everyDrop")
    void droppedTaskThatIsSubmittedAgainByNobodyHasNoContext(Kind kind, Drop drop) throws Throwable {
        occupy(kind);
        submitAndDrop(drop);
        executor.execute(probe);

        assertEquals(NO_CONTEXT, probe.awaitContext());
    }

    @ParameterizedTest
    @EnumSource
    void removeTakesAnElementOfTheQueue(Kind kind) throws Throwable {
        occupy(kind);
        inRequest(() -> executor.execute(probe::look));

        assertTrue(executor.remove(executor.getQueue().element()));
    }

    @ParameterizedTest
    @EnumSource
    void futureThatFailsIsCountedAsFailed(Kind kind) throws Throwable {
        executor = kind.create();
        Callable<String> failing = () -> {
            throw new IllegalStateException();
        };
        inRequest(() -> assertThrows(ExecutionException.class, executor.submit(failing)::get));

        assertEquals(1, executor.asPool().stats().failed());
    }
}

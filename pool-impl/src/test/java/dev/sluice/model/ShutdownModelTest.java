package dev.sluice.model;

import static dev.sluice.model.ModelChecker.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.api.Pool;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectHandler;
import dev.sluice.model.ModelRun.Flag;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A task that races a shutdown has exactly one ending, and the pool terminates with no further help. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class ShutdownModelTest {

    @Test
    void taskThatRacesShutdownIsRunOrRejected() throws Exception {
        explore(
                300,
                model -> submitAgainst(model, pool -> {
                    pool.shutdown();
                    return 0;
                }));
    }

    @Test
    void taskThatRacesShutdownNowIsRunRejectedOrHandedBack() throws Exception {
        explore(300, model -> submitAgainst(model, pool -> pool.shutdownNow().size()));
    }

    @Test
    void blockedSubmitterIsReleasedByShutdown() throws Exception {
        explore(200, model -> {
            Pool pool =
                    model.pool(builder -> builder.threads(1).queueCapacity(0).onReject(RejectHandler.block()));
            Flag release = model.flag();
            model.untilParked(() -> pool.submit(release::await));
            model.fork(pool::shutdown);
            try {
                pool.execute(() -> {});
                throw new AssertionError("accepted a task with no room for it");
            } catch (RejectedExecutionException expected) {
                release.raise();
            }
        });
    }

    @Test
    void shutdownNowInterruptsATaskThatIsJustStarting() throws Exception {
        explore(200, model -> {
            Pool pool = model.pool(builder -> builder.threads(1).queueCapacity(1));
            model.startIdleWorker();
            model.withoutPreemption(() -> pool.tryExecute(model::awaitInterrupt));
            model.fork(pool::shutdownNow);
        });
    }

    /** {@code stop} returns how many tasks it was handed back. */
    private static void submitAgainst(ModelRun model, ToIntFunction<Pool> stop) throws Exception {
        Pool pool = model.pool(builder -> builder.threads(1).queueCapacity(1));
        model.startIdleWorker();
        AtomicInteger runs = new AtomicInteger();
        AtomicInteger handedBack = new AtomicInteger();
        model.fork(() -> handedBack.set(stop.applyAsInt(pool)));
        boolean accepted = pool.tryExecute(runs::incrementAndGet);
        PoolStats stats = model.awaitEnd();
        assertEquals(accepted ? 1 : 0, runs.get() + handedBack.get());
        assertEquals(accepted ? 0 : 1, stats.rejected());
        assertEquals(handedBack.get(), stats.handedBack());
        assertEquals(1 + runs.get(), stats.completed());
    }
}

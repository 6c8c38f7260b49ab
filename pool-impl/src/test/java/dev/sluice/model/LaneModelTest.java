package dev.sluice.model;

import static dev.sluice.api.Priority.LOW;
import static dev.sluice.model.ModelChecker.explore;
import static dev.sluice.support.Fixture.NOTHING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.Lane;
import dev.sluice.api.LaneSettings;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolState;
import dev.sluice.api.RejectHandler;
import dev.sluice.model.ModelRun.Flag;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The hand-offs of a lane: its token in the pool's queue, and its permits. A stranded task shows as a hang. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class LaneModelTest {

    private static Lane lane(ModelRun model, Pool pool, Consumer<LaneSettings> settings) throws Exception {
        return model.withoutPreemption(() -> pool.lane("l", settings));
    }

    @Test
    void taskThatArrivesAsADrainEndsIsRun() throws Exception {
        explore(100, model -> {
            Lane lane = lane(model, model.pool(builder -> builder.threads(1)), settings -> {});
            Flag release = model.flag();
            Flag ran = model.flag();
            model.untilParked(() -> lane.tryExecute(release::await));
            release.raise();
            lane.execute(ran::raise);
            ran.await();
        });
    }

    @Test
    void tasksThatNeedEachOtherGetAThreadEach() throws Exception {
        explore(30, model -> {
            Pool pool = model.pool(builder -> builder.threads(2));
            Lane lane = lane(model, pool, settings -> {});
            Flag met = model.flag();
            Flag done = model.flag();
            model.startIdleWorker();
            model.withoutPreemption(() -> lane.tryExecute(() -> {
                met.await();
                done.raise();
            }));
            lane.execute(met::raise);
            done.await();
        });
    }

    @Test
    void threadThatWaitsOnThePoolsQueueDoesNotSwallowALanesWakeUp() throws Exception {
        explore(30, model -> {
            Pool pool = model.pool(builder -> builder.threads(2));
            Lane first = lane(model, pool, settings -> {});
            Lane second = model.withoutPreemption(() -> pool.lane("other", settings -> {}));
            Flag met = model.flag();
            Thread outsider = Thread.currentThread();
            model.startIdleWorker();
            model.startIdleWorker();
            model.withoutPreemption(() -> first.tryExecute(() -> {
                        met.await();
                        outsider.interrupt();
                    })
                    && second.tryExecute(met::raise));
            assertThrows(InterruptedException.class, ((ThreadPoolExecutor) pool).getQueue()::take);
        });
    }

    @Test
    void limitHoldsThoughThePoolHasAThreadToSpare() throws Exception {
        explore(40, model -> {
            Pool pool = model.pool(builder -> builder.threads(2));
            Lane lane = lane(model, pool, settings -> settings.threads(1));
            Flag release = model.flag();
            Future<?> first = model.untilParked(() -> lane.submit(release::await));
            model.startIdleWorker();
            Future<Boolean> second = lane.submit(first::isDone);
            release.raise();
            assertTrue(second.get());
        });
    }

    @Test
    void taskThatRacesThePoolsShutdownIsRunOrRejected() throws Exception {
        explore(
                80,
                model -> submitAgainst(model, (pool, lane) -> {
                    pool.shutdown();
                    return List.of();
                }));
    }

    @Test
    void taskThatRacesThePoolsShutdownNowHasOneEnding() throws Exception {
        explore(80, model -> submitAgainst(model, (pool, lane) -> pool.shutdownNow()));
    }

    @Test
    void taskThatRacesTheLanesShutdownNowHasOneEnding() throws Exception {
        explore(80, model -> submitAgainst(model, (pool, lane) -> lane.shutdownNow()));
    }

    private static void submitAgainst(ModelRun model, BiFunction<Pool, Lane, List<Runnable>> stop) throws Exception {
        Pool pool = model.pool(builder -> builder.threads(1));
        Lane lane = lane(model, pool, settings -> {});
        model.startIdleWorker();
        AtomicInteger endings = new AtomicInteger();
        model.fork(() -> endings.addAndGet(stop.apply(pool, lane).size()));
        boolean accepted = lane.tryExecute(endings::incrementAndGet);
        model.joinForks();
        if (!pool.isShutdown()) {
            model.withoutPreemption(() -> Executors.callable(pool::shutdown).call());
        }
        assertEquals(2, model.awaitEnd().submitted());
        assertEquals(accepted ? 1 : 0, endings.get());
        assertEquals(PoolState.TERMINATED, lane.state());
    }

    @Test
    void shutdownNowOfOnePriorityNeverInterruptsTheNextPrioritiesTask() throws Exception {
        explore(80, model -> {
            Pool pool = model.pool(builder -> builder.threads(1).priorities());
            Lane low = pool.priority(LOW);
            Flag release = model.flag();
            Flag stopped = model.flag();
            model.untilParked(() -> low.tryExecute(release::await));
            Future<Boolean> next = model.withoutPreemption(() -> pool.submit(() -> {
                stopped.await();
                return Thread.interrupted();
            }));
            release.raise();
            low.shutdownNow();
            stopped.raise();
            assertFalse(next.get());
        });
    }

    @Test
    void twoSubmittersNeverShareTheLastPlace() throws Exception {
        explore(40, model -> {
            Lane lane = lane(model, model.pool(builder -> builder.threads(1)), settings -> settings.queueCapacity(1));
            Flag release = model.flag();
            model.untilParked(() -> lane.tryExecute(release::await));
            AtomicInteger accepted = new AtomicInteger();
            ModelRun.Body submit = () -> accepted.addAndGet(lane.tryExecute(NOTHING) ? 1 : 0);
            model.fork(submit);
            submit.run();
            model.joinForks();
            release.raise();
            assertEquals(1, accepted.get());
        });
    }

    @Test
    void blockedSubmitterGetsThePlaceOfATaskThatEnds() throws Exception {
        explore(60, model -> {
            Pool pool = model.pool(builder -> builder.threads(1));
            Lane lane = lane(model, pool, settings -> settings.queueCapacity(0).onReject(RejectHandler.block()));
            Flag release = model.flag();
            Flag ran = model.flag();
            model.untilParked(() -> lane.tryExecute(release::await));
            model.forkParked(() -> lane.execute(ran::raise));
            release.raise();
            ran.await();
        });
    }
}

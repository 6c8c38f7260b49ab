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

/** The hand-overs of a lane: its relay's call for a thread, and its quota. A stranded task shows as a hang. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class LaneModelTest {

    private static Lane lane(ModelRun stage, Pool pool, Consumer<LaneSettings> settings) throws Exception {
        return stage.quietly(() -> pool.lane("l", settings));
    }

    @Test
    void taskThatArrivesAsAShiftEndsIsRun() throws Exception {
        explore(100, stage -> {
            Lane lane = lane(stage, stage.pool(builder -> builder.threads(1)), settings -> {});
            Flag release = stage.flag();
            Flag ran = stage.flag();
            stage.untilAsleep(() -> lane.tryExecute(release::await));
            release.raise();
            lane.execute(ran::raise);
            ran.await();
        });
    }

    @Test
    void tasksThatNeedEachOtherGetAThreadEach() throws Exception {
        explore(30, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(2));
            Lane lane = lane(stage, pool, settings -> {});
            Flag met = stage.flag();
            Flag done = stage.flag();
            stage.startIdleWorker();
            stage.quietly(() -> lane.tryExecute(() -> {
                met.await();
                done.raise();
            }));
            lane.execute(met::raise);
            done.await();
        });
    }

    @Test
    void threadThatWaitsOnThePoolsQueueDoesNotSwallowALanesWakeUp() throws Exception {
        explore(30, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(2));
            Lane first = lane(stage, pool, settings -> {});
            Lane second = stage.quietly(() -> pool.lane("other", settings -> {}));
            Flag met = stage.flag();
            Thread outsider = Thread.currentThread();
            stage.startIdleWorker();
            stage.startIdleWorker();
            stage.quietly(() -> first.tryExecute(() -> {
                        met.await();
                        outsider.interrupt();
                    })
                    && second.tryExecute(met::raise));
            assertThrows(InterruptedException.class, ((ThreadPoolExecutor) pool).getQueue()::take);
        });
    }

    @Test
    void limitHoldsThoughThePoolHasAThreadToSpare() throws Exception {
        explore(40, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(2));
            Lane lane = lane(stage, pool, settings -> settings.threads(1));
            Flag release = stage.flag();
            Future<?> first = stage.untilAsleep(() -> lane.submit(release::await));
            stage.startIdleWorker();
            Future<Boolean> second = lane.submit(first::isDone);
            release.raise();
            assertTrue(second.get());
        });
    }

    @Test
    void taskThatRacesThePoolsShutdownIsRunOrRefused() throws Exception {
        explore(
                80,
                stage -> submitAgainst(stage, (pool, lane) -> {
                    pool.shutdown();
                    return List.of();
                }));
    }

    @Test
    void taskThatRacesThePoolsShutdownNowHasOneEnding() throws Exception {
        explore(80, stage -> submitAgainst(stage, (pool, lane) -> pool.shutdownNow()));
    }

    @Test
    void taskThatRacesTheLanesShutdownNowHasOneEnding() throws Exception {
        explore(80, stage -> submitAgainst(stage, (pool, lane) -> lane.shutdownNow()));
    }

    private static void submitAgainst(ModelRun stage, BiFunction<Pool, Lane, List<Runnable>> stop) throws Exception {
        Pool pool = stage.pool(builder -> builder.threads(1));
        Lane lane = lane(stage, pool, settings -> {});
        stage.startIdleWorker();
        AtomicInteger endings = new AtomicInteger();
        stage.fork(() -> endings.addAndGet(stop.apply(pool, lane).size()));
        boolean accepted = lane.tryExecute(endings::incrementAndGet);
        stage.joinForks();
        if (!pool.isShutdown()) {
            stage.quietly(() -> Executors.callable(pool::shutdown).call());
        }
        assertEquals(2, stage.awaitEnd().submitted());
        assertEquals(accepted ? 1 : 0, endings.get());
        assertEquals(PoolState.TERMINATED, lane.state());
    }

    @Test
    void shutdownNowOfOneLevelNeverInterruptsTheNextLevelsTask() throws Exception {
        explore(80, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(1).priorities());
            Lane low = pool.priority(LOW);
            Flag release = stage.flag();
            Flag stopped = stage.flag();
            stage.untilAsleep(() -> low.tryExecute(release::await));
            Future<Boolean> next = stage.quietly(() -> pool.submit(() -> {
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
        explore(40, stage -> {
            Lane lane = lane(stage, stage.pool(builder -> builder.threads(1)), settings -> settings.queueCapacity(1));
            Flag release = stage.flag();
            stage.untilAsleep(() -> lane.tryExecute(release::await));
            AtomicInteger accepted = new AtomicInteger();
            ModelRun.Part submit = () -> accepted.addAndGet(lane.tryExecute(NOTHING) ? 1 : 0);
            stage.fork(submit);
            submit.play();
            stage.joinForks();
            release.raise();
            assertEquals(1, accepted.get());
        });
    }

    @Test
    void blockedSubmitterGetsThePlaceOfATaskThatEnds() throws Exception {
        explore(60, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(1));
            Lane lane = lane(stage, pool, settings -> settings.queueCapacity(0).onReject(RejectHandler.block()));
            Flag release = stage.flag();
            Flag ran = stage.flag();
            stage.untilAsleep(() -> lane.tryExecute(release::await));
            stage.forkSleeper(() -> lane.execute(ran::raise));
            release.raise();
            ran.await();
        });
    }
}

package dev.sluice.model;

import static dev.sluice.model.ModelChecker.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.sluice.api.Pool;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A pause holds every later task, and whatever ends it wakes the workers. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class PauseModelTest {

    @Test
    void workerThatIsAboutToPollStartsNoLaterTask() throws Exception {
        explore(200, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(1).queueCapacity(2));
            ModelRun.Flag firstEnds = stage.flag();
            ModelRun.Flag laterRan = stage.flag();
            AtomicBoolean started = new AtomicBoolean();
            // Only the worker is preempted, at each step from the end of its first task on.
            boolean startedInPause = stage.quietly(() -> {
                pool.execute(firstEnds::raise);
                firstEnds.await();
                pool.pause();
                pool.execute(() -> {
                    started.set(true);
                    laterRan.raise();
                });
                stage.untilAsleep(() -> null);
                boolean early = started.get();
                pool.resume();
                laterRan.await();
                pool.shutdown();
                return early;
            });
            stage.awaitEnd();
            assertFalse(startedInPause);
        });
    }

    @Test
    void taskThatRacesResumeRuns() throws Exception {
        explore(150, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(1).queueCapacity(1));
            ModelRun.Flag ran = stage.flag();
            stage.quietly(() -> {
                pool.pause();
                return null;
            });
            stage.untilAsleep(pool::prestartCoreThread);
            stage.fork(pool::resume);
            pool.execute(ran::raise);
            ran.await();
        });
    }

    @Test
    void shutdownThatRacesAPauseStillDrains() throws Exception {
        explore(150, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(1).queueCapacity(1));
            stage.startIdleWorker();
            stage.quietly(() -> pool.tryExecute(() -> {}));
            stage.fork(pool::pause);
            pool.shutdown();
            assertEquals(2, stage.awaitEnd().completed());
        });
    }
}

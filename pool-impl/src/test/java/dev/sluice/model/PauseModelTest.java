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
        explore(200, model -> {
            Pool pool = model.pool(builder -> builder.threads(1).queueCapacity(2));
            ModelRun.Flag firstEnds = model.flag();
            ModelRun.Flag laterRan = model.flag();
            AtomicBoolean started = new AtomicBoolean();
            // Only the worker is preempted, at each step from the end of its first task on.
            boolean startedInPause = model.withoutPreemption(() -> {
                pool.execute(firstEnds::raise);
                firstEnds.await();
                pool.pause();
                pool.execute(() -> {
                    started.set(true);
                    laterRan.raise();
                });
                model.untilParked(() -> null);
                boolean early = started.get();
                pool.resume();
                laterRan.await();
                pool.shutdown();
                return early;
            });
            model.awaitEnd();
            assertFalse(startedInPause);
        });
    }

    @Test
    void taskThatRacesResumeRuns() throws Exception {
        explore(150, model -> {
            Pool pool = model.pool(builder -> builder.threads(1).queueCapacity(1));
            ModelRun.Flag ran = model.flag();
            model.withoutPreemption(() -> {
                pool.pause();
                return null;
            });
            model.untilParked(pool::prestartCoreThread);
            model.fork(pool::resume);
            pool.execute(ran::raise);
            ran.await();
        });
    }

    @Test
    void shutdownThatRacesAPauseStillDrains() throws Exception {
        explore(150, model -> {
            Pool pool = model.pool(builder -> builder.threads(1).queueCapacity(1));
            model.startIdleWorker();
            model.withoutPreemption(() -> pool.tryExecute(() -> {}));
            model.fork(pool::pause);
            pool.shutdown();
            assertEquals(2, model.awaitEnd().completed());
        });
    }
}

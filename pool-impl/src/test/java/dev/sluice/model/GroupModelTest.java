package dev.sluice.model;

import static dev.sluice.model.ModelChecker.explore;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.Pool;
import dev.sluice.api.TaskGroup;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A group's fate reaches every member, wherever that is, and {@code join} waits for the last exit. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class GroupModelTest {

    @Test
    void cancelReachesATaskThatIsJustStarting() throws Exception {
        explore(150, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(1).queueCapacity(1));
            stage.startIdleWorker();
            TaskGroup group = stage.quietly(() -> pool.group(1));
            stage.quietly(() -> {
                group.fork(stage::awaitInterrupt);
                return null;
            });
            group.cancel();
            group.close();
        });
    }

    /** The only worker is held, so a task that is left in the queue hangs the close. */
    @Test
    void failureReachesATaskThatIsBeingForked() throws Exception {
        explore(150, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(1).queueCapacity(2));
            ModelRun.Flag release = stage.flag();
            stage.untilAsleep(() -> pool.submit(release::await));
            TaskGroup group = stage.quietly(() -> pool.group(2));
            Runnable queued = stage.quietly(() -> {
                group.fork(() -> {});
                return ((ThreadPoolExecutor) pool).getQueue().peek();
            });
            stage.fork(() -> ((Future<?>) queued).cancel(false));
            try {
                group.fork(() -> {});
                group.join();
                throw new AssertionError("the failure was not thrown");
            } catch (ExecutionException expected) {
                group.close();
            }
            release.raise();
        });
    }

    @Test
    void joinReturnsOnlyOnceAnInterruptedTaskHasExited() throws Exception {
        explore(150, stage -> {
            Pool pool = stage.pool(builder -> builder.threads(1).queueCapacity(1));
            TaskGroup group = stage.quietly(() -> pool.group(1));
            AtomicBoolean exited = new AtomicBoolean();
            stage.untilAsleep(() -> {
                group.fork(() -> {
                    stage.awaitInterrupt();
                    exited.set(true);
                });
                return null;
            });
            stage.fork(group::cancel);
            try {
                group.join();
                throw new AssertionError("join hid the cancellation");
            } catch (CancellationException expected) {
                assertTrue(exited.get());
            }
        });
    }
}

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

/** A group's failure or cancellation reaches every member, wherever that is, and {@code join} waits for the last exit. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class GroupModelTest {

    @Test
    void cancelReachesATaskThatIsJustStarting() throws Exception {
        explore(150, model -> {
            Pool pool = model.pool(builder -> builder.threads(1).queueCapacity(1));
            model.startIdleWorker();
            TaskGroup group = model.withoutPreemption(() -> pool.group(1));
            model.withoutPreemption(() -> {
                group.fork(model::awaitInterrupt);
                return null;
            });
            group.cancel();
            group.close();
        });
    }

    /** The only worker is held, so a task that is left in the queue hangs the close. */
    @Test
    void failureReachesATaskThatIsBeingForked() throws Exception {
        explore(150, model -> {
            Pool pool = model.pool(builder -> builder.threads(1).queueCapacity(2));
            ModelRun.Flag release = model.flag();
            model.untilParked(() -> pool.submit(release::await));
            TaskGroup group = model.withoutPreemption(() -> pool.group(2));
            Runnable queued = model.withoutPreemption(() -> {
                group.fork(() -> {});
                return ((ThreadPoolExecutor) pool).getQueue().peek();
            });
            model.fork(() -> ((Future<?>) queued).cancel(false));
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
        explore(150, model -> {
            Pool pool = model.pool(builder -> builder.threads(1).queueCapacity(1));
            TaskGroup group = model.withoutPreemption(() -> pool.group(1));
            AtomicBoolean exited = new AtomicBoolean();
            model.untilParked(() -> {
                group.fork(() -> {
                    model.awaitInterrupt();
                    exited.set(true);
                });
                return null;
            });
            model.fork(group::cancel);
            try {
                group.join();
                throw new AssertionError("join hid the cancellation");
            } catch (CancellationException expected) {
                assertTrue(exited.get());
            }
        });
    }
}

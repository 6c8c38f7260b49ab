package dev.sluice.model;

import static dev.sluice.model.ModelChecker.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.MoreExecutors;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Pool;
import dev.sluice.model.ModelRun.Flag;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The hand-off from one task of a key to the next. A stranded task shows as a hang. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class KeysModelTest {

    /** One key, whose first task is running until it is released. Each later task appends its digit to the order. */
    private static final class Scene {
        final AtomicInteger order = new AtomicInteger();
        final ModelRun model;
        final KeyedExecutor<String> keyed;
        final Flag release;
        final ListenableFuture<?> running;

        Scene(ModelRun model, int threads, AfterFailure afterFailure) throws Exception {
            this.model = model;
            Pool pool = model.pool(builder -> builder.threads(threads));
            keyed = model.withoutPreemption(() -> pool.keyed("k", keys -> keys.afterFailure(afterFailure)));
            release = model.flag();
            running = model.untilParked(() -> keyed.submit("key", Executors.callable(release::await)));
        }

        Future<Integer> submit(int digit) {
            return keyed.submit("key", () -> order.updateAndGet(before -> running.isDone() ? before * 10 + digit : -1));
        }

        Future<Integer> queue(int digit) throws Exception {
            return model.withoutPreemption(() -> submit(digit));
        }
    }

    @Test
    void taskThatArrivesAsATimeSliceEndsIsRun() throws Exception {
        explore(120, model -> {
            Scene scene = new Scene(model, 1, AfterFailure.CONTINUE);
            Flag ended = model.flag();
            model.forkParked(() -> {
                ended.await();
                assertEquals(1, scene.queue(1).get());
            });
            model.withoutPreemption(
                    Executors.callable(() -> scene.running.addListener(ended::raise, MoreExecutors.directExecutor())));
            model.withoutPreemption(Executors.callable(scene.release::raise));
        });
    }

    @Test
    void cancelThatRacesTheStartOfAnIncomingTaskStrandsNothing() throws Exception {
        explore(40, model -> {
            Scene scene = new Scene(model, 1, AfterFailure.CONTINUE);
            Future<Integer> first = scene.queue(1);
            Future<Integer> second = scene.queue(2);

            scene.release.raise();
            boolean cancelled = first.cancel(false);
            int order = second.get();
            assertTrue(order == 12 || (cancelled && order == 2));
            assertEndsWith(model, 3);
        });
    }

    @Test
    void cancelThatRacesADrainKeepsTheOrder() throws Exception {
        explore(40, model -> {
            Scene scene = new Scene(model, 1, AfterFailure.CONTINUE);
            Future<Integer> first = scene.queue(1);
            Future<Integer> second = scene.queue(2);
            Future<Integer> third = scene.queue(3);
            assertEquals(4, model.withoutPreemption(() -> scene.keyed.pending("key")));
            scene.release.raise();
            boolean cancelled = second.cancel(false);
            int order = third.get();
            assertTrue(order == 123 || (cancelled && order == 13));
            assertEquals(1, first.get());
            assertEndsWith(model, 4);
        });
    }

    @Test
    void workerThatJoinsAsATaskEndsKeepsTheOrder() throws Exception {
        explore(60, model -> {
            Scene scene = new Scene(model, 2, AfterFailure.CONTINUE);
            model.startIdleWorker();
            scene.release.raise();
            Future<Integer> first = scene.submit(1);
            assertEquals(12, scene.submit(2).get());
            assertEquals(1, first.get());
        });
    }

    @Test
    void taskThatIsDistributedByAnotherThreadStillGetsAThread() throws Exception {
        explore(60, model -> {
            Scene scene = new Scene(model, 2, AfterFailure.CONTINUE);
            model.startIdleWorker();
            Future<Integer> other = scene.keyed.submit("other", () -> 1);
            assertEquals(1, scene.keyed.pending("key"));
            assertEquals(1, other.get());
            scene.release.raise();
        });
    }

    private static void assertEndsWith(ModelRun model, int tasks) throws InterruptedException {
        model.finish();
        assertEquals(tasks, model.stats().submitted());
    }

    @Test
    void resumeThatRacesTheEndOfTheFailedTimeSliceRunsTheNextTask() throws Exception {
        explore(30, model -> {
            Scene scene = new Scene(model, 2, AfterFailure.HALT);
            Future<?> fails = model.withoutPreemption(() -> scene.keyed.submit("key", () -> {
                throw new IllegalStateException();
            }));
            Future<Integer> first = scene.queue(1);
            Future<Integer> second = scene.queue(2);
            scene.release.raise();
            assertThrows(ExecutionException.class, fails::get);
            assertFalse(first.isDone());
            assertTrue(scene.keyed.resume("key"));
            assertEquals(12, second.get());
        });
    }
}

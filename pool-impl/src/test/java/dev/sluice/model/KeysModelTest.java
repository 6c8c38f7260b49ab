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

/** The hand-over from one task of a key to the next. A stranded task shows as a hang. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class KeysModelTest {

    /** One key, whose first task is running until it is released. Each later task appends its digit to the order. */
    private static final class Scene {
        final AtomicInteger order = new AtomicInteger();
        final ModelRun stage;
        final KeyedExecutor<String> keyed;
        final Flag release;
        final ListenableFuture<?> running;

        Scene(ModelRun stage, int threads, AfterFailure afterFailure) throws Exception {
            this.stage = stage;
            Pool pool = stage.pool(builder -> builder.threads(threads));
            keyed = stage.quietly(() -> pool.keyed("k", keys -> keys.afterFailure(afterFailure)));
            release = stage.flag();
            running = stage.untilAsleep(() -> keyed.submit("key", Executors.callable(release::await)));
        }

        Future<Integer> submit(int digit) {
            return keyed.submit("key", () -> order.updateAndGet(before -> running.isDone() ? before * 10 + digit : -1));
        }

        Future<Integer> queue(int digit) throws Exception {
            return stage.quietly(() -> submit(digit));
        }
    }

    @Test
    void taskThatArrivesAsATurnEndsIsRun() throws Exception {
        explore(120, stage -> {
            Scene scene = new Scene(stage, 1, AfterFailure.CONTINUE);
            Flag ended = stage.flag();
            stage.forkSleeper(() -> {
                ended.await();
                assertEquals(1, scene.queue(1).get());
            });
            stage.quietly(
                    Executors.callable(() -> scene.running.addListener(ended::raise, MoreExecutors.directExecutor())));
            stage.quietly(Executors.callable(scene.release::raise));
        });
    }

    @Test
    void cancelThatRacesTheStartOfAnUnsortedTaskStrandsNothing() throws Exception {
        explore(40, stage -> {
            Scene scene = new Scene(stage, 1, AfterFailure.CONTINUE);
            Future<Integer> first = scene.queue(1);
            Future<Integer> second = scene.queue(2);

            scene.release.raise();
            boolean cancelled = first.cancel(false);
            int order = second.get();
            assertTrue(order == 12 || (cancelled && order == 2));
            assertEndsWith(stage, 3);
        });
    }

    @Test
    void cancelThatRacesTheWalkOfATurnKeepsTheOrder() throws Exception {
        explore(40, stage -> {
            Scene scene = new Scene(stage, 1, AfterFailure.CONTINUE);
            Future<Integer> first = scene.queue(1);
            Future<Integer> second = scene.queue(2);
            Future<Integer> third = scene.queue(3);
            assertEquals(4, stage.quietly(() -> scene.keyed.pending("key")));
            scene.release.raise();
            boolean cancelled = second.cancel(false);
            int order = third.get();
            assertTrue(order == 123 || (cancelled && order == 13));
            assertEquals(1, first.get());
            assertEndsWith(stage, 4);
        });
    }

    @Test
    void workerThatJoinsAsATaskEndsKeepsTheOrder() throws Exception {
        explore(60, stage -> {
            Scene scene = new Scene(stage, 2, AfterFailure.CONTINUE);
            stage.startIdleWorker();
            scene.release.raise();
            Future<Integer> first = scene.submit(1);
            assertEquals(12, scene.submit(2).get());
            assertEquals(1, first.get());
        });
    }

    @Test
    void taskThatIsSortedByAnOnlookerStillGetsAThread() throws Exception {
        explore(60, stage -> {
            Scene scene = new Scene(stage, 2, AfterFailure.CONTINUE);
            stage.startIdleWorker();
            Future<Integer> other = scene.keyed.submit("other", () -> 1);
            assertEquals(1, scene.keyed.pending("key"));
            assertEquals(1, other.get());
            scene.release.raise();
        });
    }

    private static void assertEndsWith(ModelRun stage, int tasks) throws InterruptedException {
        stage.finish();
        assertEquals(tasks, stage.stats().submitted());
    }

    @Test
    void resumeThatRacesTheEndOfTheFailedTurnRunsTheNextTask() throws Exception {
        explore(30, stage -> {
            Scene scene = new Scene(stage, 2, AfterFailure.HALT);
            Future<?> fails = stage.quietly(() -> scene.keyed.submit("key", () -> {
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

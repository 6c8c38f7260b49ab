package dev.sluice.lifecycle;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.awaitCollected;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Labelled;
import dev.sluice.api.Pool;
import dev.sluice.support.ChildJvm;
import dev.sluice.support.Gate;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExitHookTest {

    /** Exits with one task that drains and one that never ends. */
    static final class Child {
        private Child() {}

        public static void main(String[] args) throws Exception {
            Logger.getLogger("dev.sluice").info("logging is on, and so will be reset at exit");
            Pool draining = Sluice.builder("draining").stopOnExit(PATIENCE).build();
            draining.pause();
            draining.execute(() -> System.out.println("the queued task ran"));

            Sluice.builder("closed").stopOnExit(PATIENCE).build().close();

            Pool stuck = Sluice.builder("stuck")
                    .settings(Map.of("threads", "1", "stop-on-exit", "10ms"))
                    .build();
            CountDownLatch started = new CountDownLatch(1);
            stuck.execute(Labelled.runnable("deaf", () -> {
                started.countDown();
                new Semaphore(0).acquireUninterruptibly();
            }));
            stuck.execute(NOTHING);
            started.await();
            System.exit(0);
        }
    }

    /** Exits from a task, with a grace period far longer than the test waits, and a callback that never returns. */
    static final class ExitingTask {
        private ExitingTask() {}

        public static void main(String[] args) throws Exception {
            Pool blocked = Sluice.builder("blocked")
                    .threads(1)
                    .stopOnExit(Duration.ZERO)
                    .build();
            Gate gate = new Gate();
            blocked.execute(gate);
            gate.awaitArrivals(1);
            blocked.runAsync(NOTHING).whenComplete((none, cancelled) -> new Semaphore(0).acquireUninterruptibly());

            Sluice.builder("exiting").stopOnExit(Duration.ofHours(1)).build().execute(() -> System.exit(0));
        }
    }

    @Test
    void exitWaitsNeitherForTheTaskThatCalledItNorForACallback(@TempDir Path folder) throws Exception {
        List<String> lines = ChildJvm.run(ExitingTask.class, folder);

        assertTrue(
                lines.contains("Pool \"blocked\" stopped at exit: a callback or listener did not return"),
                lines::toString);
        assertTrue(
                lines.stream().anyMatch(line -> line.startsWith("Pool \"exiting\" stopped at exit: 0 finished")),
                lines::toString);
    }

    @Test
    void hookStopsEachLivePoolAndItsReportIsSeen(@TempDir Path folder) throws Exception {
        List<String> lines = ChildJvm.run(Child.class, folder);

        assertTrue(lines.contains("the queued task ran"), lines::toString);
        assertEquals(
                List.of(
                        "Pool \"draining\" stopped at exit: 1 finished, 0 cancelled before they started, 0 interrupted, 0 stuck",
                        "Pool \"stuck\" stopped at exit: 0 finished, 1 cancelled before they started, 1 interrupted, 1 stuck: deaf on \"stuck-1\""),
                lines.stream().filter(line -> line.startsWith("Pool")).sorted().toList());
    }

    @Test
    void poolThatHasEndedIsNotKeptByItsHook() {
        Pool pool = Sluice.builder("p").stopOnExit(PATIENCE).jmx().build();
        WeakReference<Pool> reference = new WeakReference<>(pool);
        pool.close();
        pool = null;
        awaitCollected(reference);
    }
}

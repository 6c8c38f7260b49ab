package dev.sluice.diagnostics;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.api.Labelled;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolDump;
import dev.sluice.support.Fixture;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeadlockDumpTest {

    private static final String SURE = "every thread of pool \"p\" (2) waits for a task that is queued behind it.";

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final Pool pool = fixture.build(Sluice.builder("p").threads(2));

    /** Runs {@code parent} on two threads, once both have started. */
    private static List<Future<?>> onTwoThreads(ExecutorService executor, Callable<?> parent) {
        CyclicBarrier both = new CyclicBarrier(2);
        Callable<Object> task = () -> {
            both.await();
            return parent.call();
        };
        return List.of(executor.submit(task), executor.submit(task));
    }

    private static PoolDump assertDeadlock(Pool pool, String sentence) {
        PoolDump dump =
                eventually().until(pool::dump, taken -> !taken.deadlocks().isEmpty());
        assertTrue(dump.toString().contains("\nDEADLOCK: " + sentence), dump::toString);
        return dump;
    }

    private void assertNoDeadlockWhileTwoThreadsAreIn(String method) {
        PoolDump dump = eventually()
                .until(
                        pool::dump,
                        taken -> taken.busy().stream()
                                .anyMatch(group -> group.threads().size() == 2
                                        && group.state() != Thread.State.RUNNABLE
                                        && group.stack().toString().contains(method)));
        assertEquals(List.of(), dump.deadlocks());
    }

    @Test
    void parentsThatWaitForQueuedChildrenAreNamedAndAResizeFreesThem() throws Exception {
        List<Future<?>> parents = onTwoThreads(
                pool, () -> pool.submit(Labelled.callable("child", () -> 7)).get());
        assertEquals(
                "a queued task of this pool: child",
                assertDeadlock(pool, SURE).busy().get(0).waitingFor());
        pool.reconfigure(settings -> settings.threads(3));
        for (Future<?> parent : parents) {
            assertEquals(7, parent.get());
        }
    }

    @Test
    void chainThroughARunningTaskIsNamed() {
        assertNotNull(pool.submit(
                () -> pool.submit(() -> pool.submit(() -> 7).get()).get()));
        assertTrue(assertDeadlock(pool, SURE).toString().contains("waiting for a running task of this pool"));
    }

    @Test
    void invokeAllIsNamed() {
        onTwoThreads(pool, () -> pool.invokeAll(List.<Callable<Integer>>of(() -> 1, () -> 2)));
        assertDeadlock(pool, SURE);
    }

    @Test
    void sluiceExecutorOnAnotherQueueIsNamed() {
        SluiceExecutor executor =
                fixture.manage(new SluiceExecutor("p", 2, 2, 0, SECONDS, new LinkedBlockingQueue<>()));
        onTwoThreads(executor, () -> executor.submit(() -> 7).get());
        assertDeadlock(executor.asPool(), SURE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void waitOnACompletableFutureIsNamedAsProbable(boolean ownFuture) {
        onTwoThreads(
                pool,
                () -> (ownFuture ? pool.supplyAsync(() -> 7) : CompletableFuture.supplyAsync(() -> 7, pool)).get());
        assertDeadlock(pool, "every thread of pool \"p\" (2) waits for a CompletableFuture, probably");
    }

    @Test
    void laneThatWaitsForItselfIsNamedThoughThePoolHasThreads() {
        pool.reconfigure(settings -> settings.threads(4));
        pool.prestartAllCoreThreads();
        Lane lane = pool.lane("lane", settings -> settings.threads(2));
        onTwoThreads(lane, () -> lane.submit(() -> 7).get());
        assertDeadlock(pool, "every thread of lane \"p/lane\" (2)");
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void virtualThreadsAreNamed() {
        Pool virtual = fixture.build(Sluice.builder("p").virtualThreads().maxThreads(2));
        onTwoThreads(virtual, () -> virtual.submit(() -> 7).get());
        assertDeadlock(virtual, SURE);
    }

    @Test
    void cycleOfLocksIsNamed() {
        List<Lock> locks = List.of(new ReentrantLock(), new ReentrantLock());
        AtomicInteger next = new AtomicInteger();
        CyclicBarrier holding = new CyclicBarrier(2);
        onTwoThreads(pool, () -> {
            int own = next.getAndIncrement();
            locks.get(own).lockInterruptibly();
            holding.await();
            locks.get(1 - own).lockInterruptibly();
            return null;
        });
        assertDeadlock(pool, "the locks that \"p-");
    }

    @Test
    void waitWithATimeoutIsNoDeadlock() {
        onTwoThreads(pool, () -> pool.submit(() -> 7).get(1, TimeUnit.HOURS));
        assertNoDeadlockWhileTwoThreadsAreIn("AbstractWaitableFuture.get");
    }

    @Test
    void waitForAnotherServiceIsNoDeadlock() {
        CompletableFuture<?> response = new CompletableFuture<>();
        onTwoThreads(pool, response::get);
        pool.execute(NOTHING);
        assertNotNull(pool.supplyAsync(() -> 7));
        assertNoDeadlockWhileTwoThreadsAreIn("CompletableFuture.get");
    }
}

package dev.sluice.dropin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.support.Gate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** {@code Sluice.fixed}, {@code cached} and {@code single} beside the recipes in {@link Executors}. */
class RecipesTest extends Contract {

    /** More than a builder's default capacity. */
    private static final int MANY = 70_000;

    @Test
    void fixedHasTheSameBounds() throws Exception {
        for (ExecutorService pool : both(Executors.newFixedThreadPool(2), Sluice.fixed("fixed", 2))) {
            assertEquals(List.of(2, 2, Integer.MAX_VALUE, false), bounds(pool));
            List<Job> running = List.of(hold(pool), hold(pool));
            Job queued = Job.quick();
            Collections.nCopies(MANY, queued).forEach(pool::execute);
            assertEquals(0, queued.runs());

            running.forEach(Job::release);
            finish(pool);
            assertEquals(MANY, queued.runs());
        }
    }

    @Test
    void fixedNeedsAThread() {
        assertThrows(IllegalArgumentException.class, () -> Executors.newFixedThreadPool(0));
        assertThrows(IllegalArgumentException.class, () -> Sluice.fixed("fixed", 0));
    }

    @Test
    void cachedHasTheSameBounds() throws Exception {
        for (ExecutorService service : both(Executors.newCachedThreadPool(), Sluice.cached("cached"))) {
            ThreadPoolExecutor pool = (ThreadPoolExecutor) service;
            assertEquals(List.of(0, Integer.MAX_VALUE, 0, false), bounds(pool));
            assertEquals(60, pool.getKeepAliveTime(SECONDS));
            Gate gate = fixture.occupy(pool, 40);
            assertEquals(40, pool.getPoolSize());

            gate.open();
            pool.setKeepAliveTime(1, MILLISECONDS);
            assertSettlesAt(0, pool::getPoolSize);
        }
    }

    @Test
    void cachedReusesAnIdleThread() throws Exception {
        Pool pool = fixture.manage(Sluice.cached("cached"));

        assertSame(
                pool.submit(Thread::currentThread).get(),
                pool.submit(Thread::currentThread).get());
    }

    @Test
    void singleRunsAnyNumberOfTasksInOrderOnOneThread() throws Exception {
        for (ExecutorService pool : both(Executors.newSingleThreadExecutor(), Sluice.single("single"))) {
            Job running = hold(pool);
            List<Integer> numbers = IntStream.range(0, MANY).boxed().toList();
            List<Integer> order = new ArrayList<>();
            numbers.forEach(number -> pool.execute(() -> order.add(number)));
            Future<Thread> last = pool.submit(Thread::currentThread);
            running.release();

            assertSame(running.thread(), last.get());
            assertEquals(numbers, order);
        }
    }

    @Test
    void singleIsAFixedPoolOfOneAndSoCanBeResized() {
        Pool pool = fixture.manage(Sluice.single("single"));
        assertEquals(List.of(1, 1, Integer.MAX_VALUE, false), bounds(pool));

        pool.reconfigure(settings -> settings.threads(2));
        assertEquals(2, pool.prestartAllCoreThreads());
    }

    private List<ExecutorService> both(ExecutorService jdk, ExecutorService sluice) {
        return List.of(fixture.manage(jdk), fixture.manage(sluice));
    }

    private static List<Object> bounds(ExecutorService service) {
        ThreadPoolExecutor pool = (ThreadPoolExecutor) service;
        return List.of(
                pool.getCorePoolSize(),
                pool.getMaximumPoolSize(),
                pool.getQueue().remainingCapacity(),
                pool.allowsCoreThreadTimeOut());
    }
}

package dev.sluice.resources;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.awaitCollected;
import static dev.sluice.support.Fixture.heapInUse;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a pool must not keep, and what it must not allocate. */
class LeaksTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    @Test
    void workersInheritNothingFromTheFirstSubmitter() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        ClassLoader atBuild = Thread.currentThread().getContextClassLoader();
        InheritableThreadLocal<String> secret = new InheritableThreadLocal<>();

        WeakReference<ClassLoader> submittersLoader = inBackground(() -> {
                    try (URLClassLoader loader = new URLClassLoader(new URL[0])) {
                        Thread.currentThread().setContextClassLoader(loader);
                        secret.set("submitter's");
                        Runnable codeOfThatLoader = (Runnable) Proxy.newProxyInstance(
                                loader, new Class<?>[] {Runnable.class}, (proxy, method, args) -> pool.submit(NOTHING));
                        codeOfThatLoader.run();
                        return new WeakReference<ClassLoader>(loader);
                    }
                })
                .get();

        Thread worker = pool.submit(Thread::currentThread).get();
        assertFalse(worker.isDaemon());
        assertSame(atBuild, worker.getContextClassLoader());
        assertNull(pool.submit(secret::get).get());
        awaitCollected(submittersLoader);
    }

    @ParameterizedTest
    @EnumSource
    void anIdlePoolKeepsNoTaskAndAFinishedFutureKeepsNoWork(QueueKind kind) throws Exception {
        Pool pool = fixture.build(
                Sluice.builder("p").threads(1).queue(kind.create(4)).onReject(RejectHandler.block()));
        List<Future<?>> futures = new ArrayList<>();

        awaitCollected(submitted(pool::execute));
        awaitCollected(submitted(pool::execute));
        awaitCollected(submitted(task -> futures.add(pool.submit(task))));
        awaitCollected(submitted(task -> futures.add(pool.runAsync(task))));

        assertEquals(2, futures.size());
    }

    @Test
    void aCancelledFutureKeepsNoWork() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        fixture.occupy(pool, 1);
        List<Future<?>> futures = new ArrayList<>();
        WeakReference<Runnable> task = submitted(work -> futures.add(pool.submit(work)));

        futures.get(0).cancel(false);

        awaitCollected(task);
        assertTrue(futures.get(0).isCancelled());
    }

    private static WeakReference<Runnable> submitted(Consumer<Runnable> submit) {
        Runnable task = new AtomicInteger()::incrementAndGet;
        submit.accept(task);
        return new WeakReference<>(task);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5_000})
    void millionsOfCancelledTasksBehindAWaitingOneLeaveNoMemory(int batch) throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1).queueCapacity(batch + 1));
        Gate gate = fixture.occupy(pool, 1);
        Future<String> waiting = pool.submit(() -> "ran");
        Deque<Future<?>> pending = new ArrayDeque<>();
        long before = heapInUse();

        for (int i = 0; i < 3_000_000; i += batch) {
            while (pending.size() < batch) {
                pending.push(pool.submit(NOTHING));
            }
            while (!pending.isEmpty()) {
                pending.pop().cancel(false);
            }
        }

        assertTrue(heapInUse() - before < 3_000_000, "a slot that is kept takes four bytes or more");
        gate.open();
        assertEquals("ran", waiting.get());
        assertEquals("ran", pool.submit(() -> "ran").get());
        assertEquals(3_000_000, pool.stats().cancelled());
    }

    @Test
    void pollingAFutureWithATimeoutLeavesNoMemory() throws Exception {
        fixture.clock().beforeRead(() -> fixture.clock().advance(Duration.ofNanos(1)));
        Pool pool = fixture.pool(builder -> builder);
        Future<?> future = pool.submit(fixture.gate());
        long before = heapInUse();

        for (int i = 0; i < 150_000; i++) {
            assertThrows(TimeoutException.class, () -> future.get(2, NANOSECONDS));
        }

        assertTrue(heapInUse() - before < 1_500_000, "a waiter that is kept takes 24 bytes");
        assertFalse(future.isDone());
    }

    @Test
    void aPlainExecuteAllocatesOnlyItsShareOfASegment() throws Exception {
        int tasks = 1_000_000;
        Pool pool = fixture.build(Sluice.builder("p").threads(1).queueCapacity(tasks));
        fixture.occupy(pool, 1);
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();

        for (int i = 0; i < tasks; i++) {
            pool.execute(NOTHING);
        }

        double perTask = (threads.getCurrentThreadAllocatedBytes() - before) / (double) tasks;
        assertTrue(perTask < 8, perTask + " bytes per task");
    }
}

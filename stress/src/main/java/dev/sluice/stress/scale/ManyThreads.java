package dev.sluice.stress.scale;

import static com.google.common.base.Verify.verify;

import com.google.common.collect.ImmutableMap;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.Sluice;
import dev.sluice.api.Growth;
import dev.sluice.stress.Heap;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Grows a pool to a number of threads, works it in two ways, and shrinks it again. The JDK's pool is measured too,
 * since the operating system's own costs grow with the number of threads.
 */
enum ManyThreads {
    QUEUE_FIRST,
    THREADS_FIRST,
    JDK_POOL;

    private static final int FLOOD = 500_000;
    private static final int MEETING_TASKS = 5_000;
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    Figures measure(int threads) throws InterruptedException {
        Queue<Thread> made = new ConcurrentLinkedQueue<>();
        ThreadPoolExecutor pool = build(threads, worker -> {
            Thread thread = new Thread(worker);
            thread.setDaemon(true);
            made.add(thread);
            return thread;
        });
        long empty = settledHeap();
        long start = System.nanoTime();
        meet(pool, threads);
        awaitCompleted(pool, threads);
        long grown = System.nanoTime();

        for (int i = 0; i < FLOOD; i++) {
            pool.execute(() -> {});
        }
        awaitCompleted(pool, threads + FLOOD);
        long flooded = System.nanoTime();

        int meetings = MEETING_TASKS / threads;
        for (int i = 1; i <= meetings; i++) {
            meet(pool, threads);
            awaitCompleted(pool, (i + 1L) * threads + FLOOD);
        }
        long met = System.nanoTime();

        pool.setCorePoolSize(1);
        pool.setMaximumPoolSize(1);
        await(() -> {
            made.removeIf(thread -> !thread.isAlive());
            return made.size() <= 1;
        });
        long shrunk = System.nanoTime();
        long left = settledHeap() - empty;
        pool.shutdown();
        return new Figures(
                ImmutableMap.of(
                        "ns per task, flood of empty tasks", (double) (flooded - grown) / FLOOD,
                        "ns per task, every thread holding one", (double) (met - flooded) / meetings / threads,
                        "ns per thread, to start", (double) (grown - start) / threads,
                        "ns per thread, to retire", (double) (shrunk - met) / threads),
                left);
    }

    private ThreadPoolExecutor build(int threads, ThreadFactory factory) {
        return this == JDK_POOL
                ? new ThreadPoolExecutor(threads, threads, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), factory)
                : (ThreadPoolExecutor) Sluice.builder("many-threads")
                        .threads(threads)
                        .unboundedQueue()
                        .growth(Growth.valueOf(name()))
                        .threadFactory(factory)
                        .build();
    }

    /** Submits tasks that wait for each other, and so need a thread each. */
    private static void meet(ThreadPoolExecutor pool, int tasks) {
        CountDownLatch arrived = new CountDownLatch(tasks);
        for (int i = 0; i < tasks; i++) {
            pool.execute(() -> {
                arrived.countDown();
                Uninterruptibles.awaitUninterruptibly(arrived);
            });
        }
    }

    /** The JVM holds a thread for a while after it has died, so this measures until the heap stops shrinking. */
    private static long settledHeap() throws InterruptedException {
        long before;
        long now = Heap.live();
        do {
            before = now;
            Thread.sleep(150);
            now = Heap.live();
        } while (now < before);
        return now;
    }

    private static void awaitCompleted(ThreadPoolExecutor pool, long tasks) throws InterruptedException {
        await(() -> pool.getCompletedTaskCount() == tasks);
    }

    private static void await(BooleanSupplier done) throws InterruptedException {
        long start = System.nanoTime();
        while (!done.getAsBoolean()) {
            verify(System.nanoTime() - start < PATIENCE.toNanos(), "the pool has lost a task or kept a thread");
            Thread.sleep(1);
        }
    }
}

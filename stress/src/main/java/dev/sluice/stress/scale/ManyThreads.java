package dev.sluice.stress.scale;

import com.google.common.collect.ImmutableMap;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.Sluice;
import dev.sluice.api.Growth;
import dev.sluice.api.Pool;
import dev.sluice.stress.Heap;
import java.util.concurrent.CountDownLatch;

/** Grows a pool to a number of threads, works it in two ways, and shrinks it again. */
final class ManyThreads {
    private static final int FLOOD = 500_000;
    private static final int MEETING_TASKS = 10_000;

    private ManyThreads() {}

    static Figures measure(int threads, Growth growth) throws InterruptedException {
        try (Pool pool = Sluice.builder("many-threads")
                .threads(threads)
                .unboundedQueue()
                .growth(growth)
                .build()) {
            long empty = Heap.live();
            long start = System.nanoTime();
            meet(pool, threads);
            Figures.awaitCompleted(pool, threads);
            long grown = System.nanoTime();

            for (int i = 0; i < FLOOD; i++) {
                pool.execute(() -> {});
            }
            Figures.awaitCompleted(pool, threads + FLOOD);
            long flooded = System.nanoTime();

            int meetings = MEETING_TASKS / threads;
            for (int i = 1; i <= meetings; i++) {
                meet(pool, threads);
                Figures.awaitCompleted(pool, (i + 1L) * threads + FLOOD);
            }
            long met = System.nanoTime();

            pool.reconfigure(settings -> settings.threads(1));
            while (pool.stats().threads() > 1) {
                Thread.sleep(1);
            }
            long shrunk = System.nanoTime();
            Thread.sleep(200); // A thread that has left the pool takes a moment to die.
            return new Figures(
                    ImmutableMap.of(
                            "ns per task, flood of empty tasks", (double) (flooded - grown) / FLOOD,
                            "ns per task, every thread holding one", (double) (met - flooded) / meetings / threads,
                            "ns per thread, to start", (double) (grown - start) / threads,
                            "ns per thread, to retire", (double) (shrunk - met) / threads),
                    Heap.live() - empty);
        }
    }

    /** Submits tasks that wait for each other, and so need a thread each. */
    private static void meet(Pool pool, int tasks) {
        CountDownLatch arrived = new CountDownLatch(tasks);
        for (int i = 0; i < tasks; i++) {
            pool.execute(() -> {
                arrived.countDown();
                Uninterruptibles.awaitUninterruptibly(arrived);
            });
        }
    }
}

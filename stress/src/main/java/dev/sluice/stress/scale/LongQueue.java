package dev.sluice.stress.scale;

import static com.google.common.base.Verify.verify;

import com.google.common.collect.ImmutableMap;
import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.stress.Heap;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/** Fills a queue behind a busy worker, and then lets it drain. */
final class LongQueue {
    private LongQueue() {}

    static Figures measure(int tasks) throws InterruptedException {
        Runnable task = () -> {}; // One object for all, so that only the queue's own memory is counted.
        Semaphore gate = new Semaphore(0);
        try (Pool pool = Sluice.single("long-queue")) {
            pool.execute(gate::acquireUninterruptibly);
            long empty = Heap.live();

            long start = System.nanoTime();
            for (int i = 0; i < tasks; i++) {
                pool.execute(task);
            }
            double filling = (double) (System.nanoTime() - start);
            double bytes = (double) (Heap.live() - empty);

            start = System.nanoTime();
            gate.release();
            verify(pool.awaitIdle(Duration.ofMinutes(5)), "the pool did not finish: %s", pool);
            verify(pool.stats().completed() == tasks + 1L, "%s tasks were queued, but: %s", tasks, pool.stats());
            double draining = (double) (System.nanoTime() - start);
            return new Figures(
                    ImmutableMap.of(
                            "ns per task, to queue", filling / tasks,
                            "ns per task, to take and run", draining / tasks,
                            "bytes per queued task", bytes / tasks),
                    Heap.live() - empty);
        }
    }
}

package dev.sluice.stress.scale;

import static com.google.common.base.Verify.verify;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;

/** Submits to a full pool under {@code discardOldest()}, where submitters race for the task at the head. */
final class Evictions {
    /** A time and not a count, so that a run ends soon even if each submit is slow. */
    private static final long NANOS_PER_RUN = MILLISECONDS.toNanos(150);

    private static final int SUBMITS_PER_CLOCK_READ = 16;

    /** A new object for each submit, or a search for one task would stop at the next. */
    private static final class Nothing implements Runnable {
        @Override
        public void run() {}
    }

    private Evictions() {}

    /** The size is the queue's capacity, and an item is a submit. */
    static void measure(Timings time) throws Exception {
        Semaphore gate = new Semaphore(0);
        Pool pool = Sluice.builder("evictions")
                .threads(1)
                .queueCapacity(time.size())
                .onReject(RejectHandler.discardOldest())
                .build();
        pool.execute(gate::acquireUninterruptibly);
        for (int i = 0; i < time.size(); i++) {
            pool.execute(new Nothing());
        }
        submit(time, "one submitter", pool, 1);
        submit(time, "four submitters", pool, 4);
        gate.release();
        pool.close();
    }

    private static void submit(Timings time, String name, Pool pool, int submitters) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(submitters);
        long discardedBefore = pool.stats().discarded();
        long start = System.nanoTime();
        Callable<Long> submitter = () -> {
            long count = 0;
            do {
                for (int i = 0; i < SUBMITS_PER_CLOCK_READ; i++) {
                    pool.execute(new Nothing());
                }
                count += SUBMITS_PER_CLOCK_READ;
            } while (System.nanoTime() - start < NANOS_PER_RUN);
            return count;
        };
        long submits = 0;
        try {
            for (Future<Long> count : threads.invokeAll(Collections.nCopies(submitters, submitter))) {
                submits += count.get();
            }
        } finally {
            threads.shutdown();
        }
        time.average(name, System.nanoTime() - start, submits);
        long discarded = pool.stats().discarded() - discardedBefore;
        verify(discarded == submits, "%s submits to a full pool discarded %s tasks", submits, discarded);
    }
}

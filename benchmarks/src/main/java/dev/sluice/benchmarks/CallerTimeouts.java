package dev.sluice.benchmarks;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.Sluice;
import dev.sluice.api.Deadlines;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;

/** Tasks of 10 ms arrive at twice the rate that the workers can serve, for callers who wait 100 ms. */
public class CallerTimeouts extends Workload {

    private static final Duration WORK = Duration.ofMillis(10);
    private static final Duration PATIENCE = Duration.ofMillis(100);

    @Override
    ExecutorService createPool() throws Exception {
        return contender == Contender.SLUICE
                ? Sluice.builder("bench")
                        .threads(workers)
                        .deadlines(Deadlines.inQueue(PATIENCE.minus(WORK.multipliedBy(2))))
                        .build()
                : super.createPool();
    }

    /** Results a second that came in time. */
    @Benchmark
    public void usefulResults() throws InterruptedException {
        LongAdder useful = new LongAdder();
        List<Future<?>> futures = new ArrayList<>();
        long gap = WORK.toNanos() / (2L * workers);
        long start = System.nanoTime();
        for (int i = 0; i < tasks; i++) {
            LockSupport.parkNanos(i * gap - (System.nanoTime() - start));
            long submitted = System.nanoTime();
            futures.add(pool.submit(() -> {
                Uninterruptibles.sleepUninterruptibly(WORK);
                if (System.nanoTime() - submitted <= PATIENCE.toNanos()) {
                    useful.increment();
                }
            }));
        }
        Readings.report(useful.sum() * 1e9 / (double) (System.nanoTime() - start));
        Lists.reverse(futures).forEach(future -> future.cancel(false));
        Thread.sleep(2 * WORK.toMillis());
    }
}

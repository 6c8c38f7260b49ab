package dev.sluice.benchmarks;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.CountDownLatch;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Blackhole;

/** Tasks that compute or sleep for as many microseconds as the setting says. */
public class RealWork extends Workload {

    /** Set by the suite, once, so that every pool is given the same work. */
    static final String TOKENS_PER_MILLISECOND = "bench.tokensPerMillisecond";

    static Runnable computingNanos(long nanos) {
        long tokens = Long.getLong(TOKENS_PER_MILLISECOND, 500_000) * nanos / 1_000_000;
        return () -> Blackhole.consumeCPU(tokens);
    }

    static long measureTokensPerMillisecond() {
        long tokens = 200_000_000;
        Blackhole.consumeCPU(tokens / 4);
        long start = System.nanoTime();
        Blackhole.consumeCPU(tokens);
        return tokens * 1_000_000 / (System.nanoTime() - start);
    }

    @Benchmark
    public void compute() throws InterruptedException {
        runAll(computingNanos(setting * 1_000L));
    }

    @Benchmark
    public void sleep() throws InterruptedException {
        runAll(() -> Uninterruptibles.sleepUninterruptibly(setting, MICROSECONDS));
    }

    private void runAll(Runnable work) throws InterruptedException {
        CountDownLatch done = new CountDownLatch(tasks);
        TaskMix mix = new TaskMix(() -> {
            work.run();
            done.countDown();
        });
        for (int i = 0; i < tasks; i++) {
            pool.execute(mix.runnable(i));
        }
        done.await();
    }
}

package dev.sluice.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.ExecutorService;
import org.openjdk.jmh.annotations.Benchmark;

/** Build a pool, run one task, close it. */
public class Lifecycle extends Workload {

    @Benchmark
    public int buildRunClose() throws Exception {
        ExecutorService fresh = createPool();
        int result = fresh.submit(() -> 1).get();
        fresh.shutdown();
        checkState(fresh.awaitTermination(30, SECONDS));
        return result;
    }
}

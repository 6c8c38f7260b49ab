package dev.sluice.benchmarks;

import java.util.concurrent.ExecutorService;
import org.openjdk.jmh.annotations.Benchmark;

/** A flood with two Micrometer timers per task. */
public class Metered extends Workload {

    @Override
    ExecutorService createPool() throws Exception {
        return Meters.withTimers(super.createPool());
    }

    @Benchmark
    public void flood() {
        executeAll();
    }
}

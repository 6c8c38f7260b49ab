package dev.sluice.benchmarks;

import java.util.concurrent.ExecutorService;
import org.openjdk.jmh.annotations.Benchmark;

/** A flood through a small queue, whose capacity is the setting, that blocks its submitters. */
public class Blocked extends Workload {

    @Override
    ExecutorService createPool() throws Exception {
        return contender.create(new Shape(workers, setting, Shape.WhenFull.BLOCK));
    }

    @Benchmark
    public void flood() {
        executeAll();
    }
}

package dev.sluice.benchmarks;

import dev.sluice.api.Pool;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;

/** Far more 1 ms tasks than the pool can take. What is counted is submits that were decided, mostly by rejection. */
public class Overload extends Workload {

    private static void slow() {
        LockSupport.parkNanos(1_000_000);
    }

    @Override
    ExecutorService createPool() throws Exception {
        return contender.create(new Shape(workers, setting, Shape.WhenFull.DROP));
    }

    @Benchmark
    public void discard() {
        for (int i = 0; i < tasks; i++) {
            pool.execute(Overload::slow);
        }
    }

    /** The peers have no such call, and go through a handler that does nothing. */
    @Benchmark
    public void tryExecute() {
        if (pool instanceof Pool own) {
            for (int i = 0; i < tasks; i++) {
                own.tryExecute(Overload::slow);
            }
        } else {
            discard();
        }
    }
}

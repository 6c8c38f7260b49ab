package dev.sluice.benchmarks;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;

/** Far more 1 ms tasks than the pool can take, as when only the latest readings matter. The score counts submits. */
public class Overload extends Workload {

    private final TaskMix slow = new TaskMix(() -> LockSupport.parkNanos(1_000_000));

    @Override
    ExecutorService createPool() throws Exception {
        return contender.create(new Shape(workers, setting, Shape.WhenFull.DISCARD_OLDEST));
    }

    @Benchmark
    public void discardOldest() {
        for (int i = 0; i < tasks; i++) {
            pool.execute(slow.runnable(i));
        }
    }
}

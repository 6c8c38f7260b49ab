package dev.sluice.benchmarks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.Sluice;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.openjdk.jmh.annotations.Benchmark;

/** As many sleeping tasks at once as there are workers, each for as many milliseconds as the setting says. */
public class Virtual extends Workload {

    @Override
    ExecutorService createPool() throws Exception {
        if (contender == Contender.SLUICE) {
            return Sluice.builder("bench").virtualThreads().maxThreads(workers).build();
        }
        var perTask = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        return Adapters.bounded(perTask, new Shape(workers, 0, Shape.WhenFull.BLOCK));
    }

    @Benchmark
    public void sleep() throws InterruptedException {
        CountDownLatch done = new CountDownLatch(tasks);
        Runnable task = () -> {
            Uninterruptibles.sleepUninterruptibly(setting, MILLISECONDS);
            done.countDown();
        };
        for (int i = 0; i < tasks; i++) {
            pool.execute(task);
        }
        done.await();
    }
}

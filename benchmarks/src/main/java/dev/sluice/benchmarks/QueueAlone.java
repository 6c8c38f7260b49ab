package dev.sluice.benchmarks;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.openjdk.jmh.annotations.Benchmark;

/** {@code put} and {@code take} with no pool around them. The setting is the capacity. */
@SuppressWarnings("NullAway.Init")
public class QueueAlone extends Workload {

    private BlockingQueue<Runnable> queue;

    @Override
    ExecutorService createPool() {
        queue = contender.queue(setting);
        ExecutorService consumers = Executors.newFixedThreadPool(workers);
        for (int i = 0; i < workers; i++) {
            var unused = consumers.submit(() -> {
                while (true) {
                    queue.take().run();
                }
            });
        }
        return consumers;
    }

    @Benchmark
    public void putAndTake() throws InterruptedException {
        long total = countingTask.expect(tasks);
        for (int i = 0; i < tasks; i++) {
            queue.put(countingTask);
        }
        countingTask.await(total);
    }
}

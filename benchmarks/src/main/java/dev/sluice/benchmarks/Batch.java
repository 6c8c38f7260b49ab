package dev.sluice.benchmarks;

import dev.sluice.api.Pool;
import dev.sluice.api.TaskGroup;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;

/** A batch of empty tasks, with as many in flight as the setting says. The peers are bounded by a semaphore. */
public class Batch extends Workload {

    @Benchmark
    public void forkAndJoin() throws Exception {
        if (pool instanceof Pool own) {
            try (TaskGroup group = own.group(setting)) {
                for (int i = 0; i < tasks; i++) {
                    group.fork(() -> {});
                }
                group.join();
            }
            return;
        }
        Semaphore room = new Semaphore(setting);
        Runnable task = room::release;
        for (int i = 0; i < tasks; i++) {
            room.acquire();
            pool.execute(task);
        }
        room.acquire(setting);
    }

    /** The peers keep a window of futures, and take its oldest result before each submit. */
    @Benchmark
    public long mapInOrder() throws Exception {
        Iterable<Integer> inputs = () -> IntStream.range(0, tasks).iterator();
        if (pool instanceof Pool own) {
            return own.map(inputs, setting, input -> input + 1)
                    .mapToLong(result -> result)
                    .sum();
        }
        long sum = 0;
        Queue<Future<Integer>> window = new ArrayDeque<>();
        for (Integer input : inputs) {
            if (window.size() == setting) {
                sum += window.remove().get();
            }
            window.add(pool.submit(() -> input + 1));
        }
        for (Future<Integer> result : window) {
            sum += result.get();
        }
        return sum;
    }
}

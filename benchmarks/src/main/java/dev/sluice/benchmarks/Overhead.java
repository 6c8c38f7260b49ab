package dev.sluice.benchmarks;

import dev.sluice.api.Pool;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.openjdk.jmh.annotations.Benchmark;

/** Empty or very short tasks through each way in, so that the pool itself is what is timed. */
public class Overhead extends Workload {

    private final Runnable briefWork = RealWork.computingNanos(100);

    @Benchmark
    public void flood() {
        executeAll();
    }

    @Benchmark
    public void burst() throws InterruptedException {
        CountDownLatch done = new CountDownLatch(tasks);
        TaskMix burst = new TaskMix(() -> {
            briefWork.run();
            done.countDown();
        });
        for (int i = 0; i < tasks; i++) {
            pool.execute(burst.runnable(i));
        }
        done.await();
    }

    @Benchmark
    public int submitThenGet() throws Exception {
        List<Future<Integer>> futures = new ArrayList<>(tasks);
        for (int i = 0; i < tasks; i++) {
            futures.add(pool.submit(emptyTasks.callable(i)));
        }
        return sum(futures);
    }

    @Benchmark
    public int supplyThenJoin() throws Exception {
        List<Future<Integer>> futures = new ArrayList<>(tasks);
        for (int i = 0; i < tasks; i++) {
            futures.add(
                    pool instanceof Pool own
                            ? own.supplyAsync(emptyTasks.supplier(i))
                            : CompletableFuture.supplyAsync(emptyTasks.supplier(i), pool));
        }
        return sum(futures);
    }

    @Benchmark
    public int invokeAll() throws Exception {
        List<Callable<Integer>> all = new ArrayList<>(tasks);
        for (int i = 0; i < tasks; i++) {
            all.add(emptyTasks.callable(i));
        }
        return sum(pool.invokeAll(all));
    }

    /** The tasks are stages, dealt out among as many chains as the setting says. */
    @Benchmark
    public int chains() throws Exception {
        CompletableFuture<Integer> first = new CompletableFuture<>();
        List<CompletableFuture<Integer>> last = new ArrayList<>(Collections.nCopies(setting, first));
        for (int i = 0; i < tasks; i++) {
            last.set(i % setting, last.get(i % setting).thenApplyAsync(emptyTasks.function(i), pool));
        }
        first.complete(1);
        return sum(last);
    }

    @Benchmark
    public void tree() {
        long total = countingTask.expect(tasks);
        pool.execute(new Subtree(tasks));
        countingTask.await(total);
    }

    /** A task that splits the rest of its count between two more. */
    private final class Subtree implements Runnable {
        private final int size;

        Subtree(int size) {
            this.size = size;
        }

        @Override
        public void run() {
            int left = size / 2;
            int right = size - 1 - left;
            if (left > 0) {
                pool.execute(new Subtree(left));
            }
            if (right > 0) {
                pool.execute(new Subtree(right));
            }
            countingTasks.runnable(size).run();
        }
    }
}

package dev.sluice.benchmarks;

import dev.sluice.api.Pool;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.openjdk.jmh.annotations.Benchmark;

/** Empty tasks through each way in, so that the pool itself is all that is timed. */
public class Overhead extends Workload {

    private static final Callable<Integer> ONE = () -> 1;

    @Benchmark
    public void flood() {
        executeAll(countingTask);
    }

    @Benchmark
    public void burst() throws InterruptedException {
        CountDownLatch done = new CountDownLatch(tasks);
        Runnable task = done::countDown;
        for (int i = 0; i < tasks; i++) {
            pool.execute(task);
        }
        done.await();
    }

    @Benchmark
    public int submitThenGet() throws Exception {
        List<Future<Integer>> futures = new ArrayList<>(tasks);
        for (int i = 0; i < tasks; i++) {
            futures.add(pool.submit(ONE));
        }
        return sum(futures);
    }

    @Benchmark
    public int supplyThenJoin() throws Exception {
        List<Future<Integer>> futures = new ArrayList<>(tasks);
        for (int i = 0; i < tasks; i++) {
            futures.add(
                    pool instanceof Pool own ? own.supplyAsync(() -> 1) : CompletableFuture.supplyAsync(() -> 1, pool));
        }
        return sum(futures);
    }

    @Benchmark
    public int invokeAll() throws Exception {
        return sum(pool.invokeAll(Collections.nCopies(tasks, ONE)));
    }

    @Benchmark
    public int chain() {
        CompletableFuture<Integer> first = new CompletableFuture<>();
        CompletableFuture<Integer> last = first;
        for (int i = 0; i < tasks; i++) {
            last = last.thenApplyAsync(Function.identity(), pool);
        }
        first.complete(1);
        return last.join();
    }

    @Benchmark
    public void tree() {
        long total = countingTask.expect(tasks);
        pool.execute(new Subtree(tasks));
        countingTask.await(total);
    }

    private static int sum(List<Future<Integer>> futures) throws Exception {
        int sum = 0;
        for (Future<Integer> future : futures) {
            sum += future.get();
        }
        return sum;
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
            countingTask.run();
        }
    }
}

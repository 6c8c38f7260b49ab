package dev.sluice.benchmarks;

import dev.sluice.api.Pool;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

/**
 * What a JVM runs before it is timed: every kind of task, on each kind of queue that the contender's code serves. A
 * service has several pools, so the compiler cannot specialize that code for one queue or one way of submitting.
 */
final class Prelude {

    /** Enough for the first compiler to record the types that it sees, and too few to warm the second one up. */
    private static final int ROUNDS = 10;

    private static final int TASKS = 200;

    private Prelude() {}

    static void run(Contender contender) throws Exception {
        TaskMix mix = new TaskMix(() -> {});
        List<ExecutorService> pools = new ArrayList<>();
        for (Contender relative : contender.sharingCode()) {
            pools.add(relative.create(Shape.roomy(2, 4 * TASKS)));
        }
        for (int round = 0; round < ROUNDS; round++) {
            for (ExecutorService pool : pools) {
                runEachKind(pool, mix);
            }
        }
        for (ExecutorService pool : pools) {
            Adapters.stop(pool);
        }
    }

    private static void runEachKind(ExecutorService pool, TaskMix mix) throws Exception {
        List<Future<?>> futures = new ArrayList<>();
        for (int i = 0; i < TASKS; i++) {
            pool.execute(mix.runnable(i));
            futures.add(pool.submit(mix.runnable(i)));
            futures.add(pool.submit(mix.callable(i)));
            futures.add(
                    pool instanceof Pool own
                            ? own.supplyAsync(mix.supplier(i))
                            : CompletableFuture.supplyAsync(mix.supplier(i), pool));
        }
        for (Future<?> future : futures) {
            future.get();
        }
    }
}

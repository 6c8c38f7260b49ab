package dev.sluice.benchmarks.adaptive;

import static dev.sluice.benchmarks.adaptive.Text.format;
import static dev.sluice.benchmarks.adaptive.Text.percent;

import com.google.common.math.Quantiles;
import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;

/** Offers a pool with {@code maxWait} several times the work that it can do, at a rate that does not let up. */
final class MaxWaitBenchmark {

    private static final int CONNECTIONS = 16;
    private static final int CALL_MILLIS = 10;
    private static final Duration MAX_WAIT = Duration.ofMillis(500);
    private static final Duration CALM = Duration.ofSeconds(1);
    private static final Duration OVERLOAD = Duration.ofSeconds(8);
    private static final Duration ONSET = MAX_WAIT.multipliedBy(3);

    /** The times of a task that was accepted, by {@code System.nanoTime}, and how long it held a connection. */
    private record Call(long submitted, long started, long finished, long served) {

        /** A wait for a connection is not run time, or a pool could hide its queue there. */
        boolean inTime() {
            return finished - submitted <= MAX_WAIT.toNanos() + served;
        }
    }

    private final ConnectionPool dependency = new ConnectionPool(CONNECTIONS, CALL_MILLIS);
    private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
    private final SplittableRandom random;

    private MaxWaitBenchmark(long seed) {
        random = new SplittableRandom(seed);
    }

    /** Returns the results as Markdown. */
    static String run(long seed) throws InterruptedException {
        MaxWaitBenchmark benchmark = new MaxWaitBenchmark(seed);
        double capacity = benchmark.measureCapacity();
        StringBuilder table = new StringBuilder(format(
                "A task holds one of %d connections for about %d ms. Capacity is %,.0f a second, and `maxWait` is %d ms.\n\n"
                        + "| Pool | Load | Useful, of capacity | Refused | p99 wait / `maxWait` | The same, after %.1f s"
                        + " | Limit at the end |\n|---|--:|--:|--:|--:|--:|--:|\n",
                CONNECTIONS, CALL_MILLIS, capacity, MAX_WAIT.toMillis(), ONSET.toMillis() / 1e3));
        for (boolean adaptive : List.of(false, true)) {
            for (int multiple : List.of(2, 5, 10)) {
                String row = benchmark.overload(adaptive, multiple, capacity);
                System.out.print(row);
                table.append(row);
            }
        }
        return table.toString();
    }

    private double measureCapacity() throws InterruptedException {
        ExecutorService pool = Executors.newFixedThreadPool(CONNECTIONS);
        try (Load load = Load.start(pool, new Phase(PhaseKind.CONNECTIONS, "capacity", dependency))) {
            return load.measure(Duration.ofMillis(200), Duration.ofSeconds(2)).throughput();
        } finally {
            pool.shutdown();
        }
    }

    private String overload(boolean adaptive, int multiple, double capacity) {
        calls.clear();
        Sluice.Builder builder = Sluice.builder("overload").maxWait(MAX_WAIT);
        long start;
        double refused;
        int limit;
        try (Pool pool = (adaptive ? builder.adaptive() : builder.threads(CONNECTIONS)).build()) {
            offer(pool, capacity / 2, CALM);
            start = System.nanoTime();
            refused = offer(pool, capacity * multiple, OVERLOAD);
            limit = pool.stats().limit();
        }
        // What finishes after the overload does not count, or the queue would add to the capacity.
        long useful = calls.stream()
                .filter(call -> call.finished() - start >= 0 && call.finished() - start < OVERLOAD.toNanos())
                .filter(Call::inTime)
                .count();
        return format(
                "| %s | %dx | %s | %s | %.2f | %.2f | %d |\n",
                adaptive ? "Adaptive" : "Fixed, " + CONNECTIONS,
                multiple,
                percent(useful / (capacity * OVERLOAD.toSeconds())),
                percent(refused),
                p99Wait(start),
                p99Wait(start + ONSET.toNanos()),
                limit);
    }

    /** Submits at random times, and catches up if it falls behind. Returns the share that was refused. */
    private double offer(Pool pool, double perSecond, Duration length) {
        long start = System.nanoTime();
        int offered = 0;
        int refused = 0;
        for (double due = 0; due < length.toNanos(); due += random.nextExponential() * 1e9 / perSecond) {
            LockSupport.parkNanos(start + (long) due - System.nanoTime());
            long submitted = System.nanoTime();
            offered++;
            try {
                pool.execute(() -> call(submitted));
            } catch (RejectedExecutionException e) {
                refused++;
            }
        }
        return (double) refused / offered;
    }

    private void call(long submitted) {
        long started = System.nanoTime();
        long served = dependency.call();
        calls.add(new Call(submitted, started, System.nanoTime(), served));
    }

    /** Of the tasks submitted from that time on, as a share of {@code maxWait}. */
    private double p99Wait(long from) {
        double[] waits = calls.stream()
                .filter(call -> call.submitted() - from >= 0)
                .mapToDouble(call -> (double) (call.started() - call.submitted()) / MAX_WAIT.toNanos())
                .toArray();
        return waits.length == 0
                ? Double.NaN
                : Quantiles.percentiles().index(99).computeInPlace(waits);
    }
}

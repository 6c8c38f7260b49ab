package dev.sluice.benchmarks.adaptive;

import static dev.sluice.benchmarks.adaptive.Text.format;
import static dev.sluice.benchmarks.adaptive.Text.percent;

import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.Sluice;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Pool;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Measures what 20,000 quiet tenants see while others flood the threads that they share. */
final class TenantsBenchmark {

    private static final int TENANTS = 20_000;
    private static final int THREADS = 64;
    private static final int CAPACITY = 10_000;
    private static final int QUIET_PER_SECOND = 2_500;
    private static final int FLOOD_PER_SECOND = 25_000;
    private static final Duration WARM_UP = Duration.ofSeconds(2);
    private static final Duration COUNTED = Duration.ofSeconds(8);

    private record Shared(ExecutorService pool, BiConsumer<Integer, Runnable> byTenant) {}

    private record Setup(String name, Supplier<Shared> open) {}

    private record Score(double p99Millis, double refused, long floodPerSecond) {}

    private TenantsBenchmark() {}

    /** Returns the results as Markdown. */
    static String run(long seed) {
        StringBuilder table = new StringBuilder(format(
                "%,d tenants make %,d calls a second between them, of 5 to 15 ms, on %d threads. A flood adds %,d a second.\n\n"
                        + "| Pool | Flooding tenants | Others' p99 | Over the quiet p99 | Others refused"
                        + " | Flood's calls a second |\n|---|--:|--:|--:|--:|--:|\n",
                TENANTS, QUIET_PER_SECOND, THREADS, FLOOD_PER_SECOND));
        for (Setup setup : List.of(sluice(8), sluice(THREADS), jdk(CAPACITY), jdk(THREADS))) {
            double quiet = Double.NaN;
            for (int flooders : List.of(0, 1, 20)) {
                Score score = measure(setup.open().get(), flooders, new SplittableRandom(seed));
                quiet = flooders == 0 ? score.p99Millis() : quiet;
                String row = format(
                        "| %s | %d | %,.1f ms | %.2fx | %s | %,d |\n",
                        setup.name(),
                        flooders,
                        score.p99Millis(),
                        score.p99Millis() / quiet,
                        percent(score.refused()),
                        score.floodPerSecond());
                System.out.print(row);
                table.append(row);
            }
        }
        return table.toString();
    }

    private static Setup sluice(int threadsPerKey) {
        return new Setup("Sluice, `threadsPerKey(" + threadsPerKey + ")`", () -> {
            Pool pool = Sluice.builder("tenants").threads(THREADS).build();
            KeyedExecutor<Integer> tenants =
                    pool.keyed("by-tenant", keys -> keys.capacity(CAPACITY).threadsPerKey(threadsPerKey));
            return new Shared(pool, tenants::execute);
        });
    }

    private static Setup jdk(int capacity) {
        return new Setup(format("JDK, a queue of %,d", capacity), () -> {
            ExecutorService pool =
                    new ThreadPoolExecutor(THREADS, THREADS, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(capacity));
            return new Shared(pool, (tenant, task) -> pool.execute(task));
        });
    }

    /** Submits at random times, and catches up if it falls behind. A call's latency counts from when it was due. */
    private static Score measure(Shared shared, int flooders, SplittableRandom random) {
        Queue<Long> latencies = new ConcurrentLinkedQueue<>();
        LongAdder floodCalls = new LongAdder();
        int perSecond = QUIET_PER_SECOND + (flooders == 0 ? 0 : FLOOD_PER_SECOND);
        long countFrom = System.nanoTime() + WARM_UP.toNanos();
        long end = countFrom + COUNTED.toNanos();
        int offered = 0;
        int refused = 0;
        for (long next = System.nanoTime();
                next - end < 0;
                next += (long) (random.nextExponential() * 1e9 / perSecond)) {
            long due = next;
            boolean floods = random.nextInt(perSecond) >= QUIET_PER_SECOND;
            boolean counted = !floods && due - countFrom >= 0;
            long nanos = random.nextLong(5_000_000, 15_000_000);
            LockSupport.parkNanos(due - System.nanoTime());
            offered += counted ? 1 : 0;
            try {
                shared.byTenant().accept(floods ? -1 - random.nextInt(flooders) : random.nextInt(TENANTS), () -> {
                    Uninterruptibles.sleepUninterruptibly(Duration.ofNanos(nanos));
                    long now = System.nanoTime();
                    if (counted) {
                        latencies.add(now - due);
                    } else if (floods && now - countFrom >= 0 && now - end < 0) {
                        floodCalls.increment();
                    }
                });
            } catch (RejectedExecutionException e) {
                refused += counted ? 1 : 0;
            }
        }
        while (latencies.size() < offered - refused) {
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50));
        }
        shared.pool().shutdownNow();
        Uninterruptibles.awaitTerminationUninterruptibly(shared.pool());
        double p99 = Quantiles.percentiles().index(99).compute(latencies);
        return new Score(p99 / 1e6, (double) refused / offered, floodCalls.sum() / COUNTED.toSeconds());
    }
}

package dev.sluice.benchmarks.adaptive;

import static dev.sluice.benchmarks.adaptive.Text.format;
import static dev.sluice.benchmarks.adaptive.Text.percent;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.Sluice;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Pool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** Measures how two lanes, or two keys, divide the threads when one has tasks of 40 ms and the other of 2 ms. */
final class SharingBenchmark {

    private static final Duration LENGTH = Duration.ofSeconds(2);

    private SharingBenchmark() {}

    /** Returns the results as Markdown. */
    static String run() {
        StringBuilder table = new StringBuilder(
                "| Threads | Time of the lane of 40 ms tasks | Time of the key of 40 ms tasks |\n|--:|--:|--:|\n");
        for (int threads : List.of(1, 4, 32)) {
            double ofLane = shareOfSlow(threads, pool -> name -> pool.lane(name, lane -> {}));
            double ofKey = shareOfSlow(threads, pool -> {
                KeyedExecutor<String> keyed = pool.keyed("k", keys -> keys.threadsPerKey(threads));
                return key -> task -> keyed.execute(key, task);
            });
            String row = format("| %d | %s | %s |\n", threads, percent(ofLane), percent(ofKey));
            System.out.print(row);
            table.append(row);
        }
        return table.toString();
    }

    private static double shareOfSlow(int threads, Function<Pool, Function<String, Executor>> open) {
        Pool pool = Sluice.builder("sharing").threads(threads).build();
        Function<String, Executor> sharers = open.apply(pool);
        pool.pause();
        LongAdder slow = queue(sharers.apply("slow"), Duration.ofMillis(40), threads);
        LongAdder quick = queue(sharers.apply("quick"), Duration.ofMillis(2), threads);
        pool.resume();
        Uninterruptibles.sleepUninterruptibly(LENGTH);
        pool.shutdownNow();
        Uninterruptibles.awaitTerminationUninterruptibly(pool);
        return slow.doubleValue() / (slow.doubleValue() + quick.doubleValue());
    }

    /** Queues enough to keep every thread busy. Returns the nanoseconds that those tasks use. */
    private static LongAdder queue(Executor executor, Duration each, int threads) {
        LongAdder used = new LongAdder();
        for (long i = threads * LENGTH.dividedBy(each); i > 0; i--) {
            executor.execute(() -> {
                long start = System.nanoTime();
                Uninterruptibles.sleepUninterruptibly(each);
                used.add(System.nanoTime() - start);
            });
        }
        return used;
    }
}

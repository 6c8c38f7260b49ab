package dev.sluice.benchmarks.adaptive;

import static dev.sluice.benchmarks.adaptive.Contender.MAX_THREADS;
import static dev.sluice.benchmarks.adaptive.Text.format;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * Finds the best fixed size for a phase. A quick pass doubles the size to find the knee. A slower one measures the sizes
 * around it, and only that pass counts, since the best of many short readings would be mostly luck.
 */
final class Sweep implements AutoCloseable {

    private static final Duration QUICK_SETTLE = Duration.ofMillis(100);
    private static final Duration QUICK_LENGTH = Duration.ofMillis(300);
    private static final Duration SETTLE = Duration.ofMillis(300);
    private static final Duration LENGTH = Duration.ofSeconds(1);
    private static final List<Double> AROUND_KNEE = List.of(0.63, 0.8, 1.0, 1.3, 1.7);

    /** Below this size, a quick reading of slow tasks holds too few of them to show a collapse. */
    private static final int SMALLEST_COLLAPSE = 64;

    /** How many more sizes may be tried if the quick pass has misplaced the knee. */
    private static final int EXTRA_SIZES = 4;

    private static final double NEARLY_BEST = 0.95;

    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(1, 1, 60, SECONDS, new LinkedBlockingQueue<>());
    private final NavigableMap<Integer, Double> rates = new TreeMap<>();
    private final Load load;

    private Sweep(Phase phase) throws Exception {
        phase.work().reset();
        load = Load.start(pool, phase);
    }

    static Yardstick run(Phase phase) throws Exception {
        Sweep quick = new Sweep(phase);
        try (quick) {
            quick.measureDoublings();
        }
        // On a pool of its own, so that the collapse that ended the quick pass does not reach into this one.
        try (Sweep slow = new Sweep(phase)) {
            slow.measureAround(quick.smallestWithin(0.9), quick.smallestWithin(1));
            System.out.println("Sweep, " + phase.kind().id() + ": " + slow);
            return new Yardstick(slow.bestRate(), slow.smallestWithin(1), slow.smallestWithin(NEARLY_BEST));
        }
    }

    @Override
    public void close() {
        load.close();
        pool.shutdown();
    }

    @Override
    public String toString() {
        return rates.entrySet().stream()
                .map(rate -> format("%,.0f/s on %d", rate.getValue(), rate.getKey()))
                .collect(joining(", "));
    }

    private void measureDoublings() throws InterruptedException {
        for (int size = 1; ; size = Math.min(2 * size, MAX_THREADS)) {
            double rate = measure(size, QUICK_SETTLE, QUICK_LENGTH);
            if (size == MAX_THREADS || (size >= SMALLEST_COLLAPSE && rate < bestRate() / 2)) {
                return;
            }
        }
    }

    private void measureAround(int knee, int quickBest) throws InterruptedException {
        Set<Integer> sizes = new TreeSet<>(List.of(quickBest));
        AROUND_KNEE.forEach(factor -> sizes.add((int) Math.min(Math.round(knee * factor), MAX_THREADS)));
        for (int size : sizes) {
            measure(size, SETTLE, LENGTH);
        }
        for (int i = 0; i < EXTRA_SIZES; i++) {
            int needed = smallestWithin(NEARLY_BEST);
            if (needed == rates.firstKey() && needed > 1) {
                measure(needed * 3 / 4, SETTLE, LENGTH);
            } else if (needed == rates.lastKey() && needed < MAX_THREADS) {
                measure(Math.min(needed * 4 / 3 + 1, MAX_THREADS), SETTLE, LENGTH);
            }
        }
    }

    private double measure(int size, Duration settle, Duration length) throws InterruptedException {
        // The JDK refuses a core size above the maximum, even for a moment.
        pool.setMaximumPoolSize(Math.max(size, pool.getCorePoolSize()));
        pool.setCorePoolSize(size);
        pool.setMaximumPoolSize(size);
        pool.prestartAllCoreThreads();
        while (pool.getPoolSize() > size) {
            Thread.sleep(10);
        }
        double rate = load.measure(settle, length).throughput();
        rates.put(size, rate);
        return rate;
    }

    private double bestRate() {
        return Collections.max(rates.values());
    }

    private int smallestWithin(double share) {
        double enough = share * bestRate();
        return rates.entrySet().stream()
                .filter(rate -> rate.getValue() >= enough)
                .map(Map.Entry::getKey)
                .findFirst()
                .orElseThrow();
    }
}

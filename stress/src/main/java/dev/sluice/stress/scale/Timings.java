package dev.sluice.stress.scale;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * What each operation costs per item at one size: as a rule, the least that it has cost in any run. Work that the caller
 * does alone is timed by its CPU time, since on a busy machine a short run may escape preemption and a long one cannot.
 */
final class Timings {
    interface Operation {
        void run() throws Exception;
    }

    interface OperationOn<T> {
        void run(T item) throws Exception;
    }

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final int CACHE_LINE = 64;
    private static final byte[] LARGER_THAN_CACHES = new byte[64 << 20];

    private final int size;
    private final Map<String, Double> costs = new LinkedHashMap<>();
    private final Map<String, Long> totalNanos = new HashMap<>();
    private final Map<String, Long> totalItems = new HashMap<>();

    Timings(int size) {
        this.size = size;
    }

    int size() {
        return size;
    }

    /** Nanoseconds per item, in the order that the operations were first timed. */
    Map<String, Double> costs() {
        return costs;
    }

    /** Times one call that may visit every item. */
    void once(String name, Operation operation) throws Exception {
        long start = startCold();
        operation.run();
        record(name, THREADS.getCurrentThreadCpuTime() - start, size);
    }

    /** Like {@link #once}, but by the clock, for work that the pool's threads share. */
    void elapsed(String name, Operation operation) throws Exception {
        startCold();
        long start = System.nanoTime();
        operation.run();
        record(name, System.nanoTime() - start, size);
    }

    /** Times a call for each item. */
    <T> void each(String name, List<T> items, OperationOn<T> operation) throws Exception {
        long start = startCold();
        for (T item : items) {
            operation.run(item);
        }
        record(name, THREADS.getCurrentThreadCpuTime() - start, items.size());
    }

    /** Times the making of each item, from its index. */
    <T> List<T> make(String name, IntFunction<T> maker) {
        long start = startCold();
        List<T> items = make(maker);
        record(name, THREADS.getCurrentThreadCpuTime() - start, size);
        return items;
    }

    /** Makes the items off the clock. */
    <T> List<T> make(IntFunction<T> maker) {
        return IntStream.range(0, size).mapToObj(maker).toList();
    }

    /** Empties the processor's caches, or 1,000 items that fit in them would look cheaper than 10,000 that do not. */
    private static long startCold() {
        for (int i = 0; i < LARGER_THAN_CACHES.length; i += CACHE_LINE) {
            LARGER_THAN_CACHES[i]++;
        }
        return THREADS.getCurrentThreadCpuTime();
    }

    /** For a cost that comes of a race, which the best run may never have met. Keeps the mean of all runs. */
    void average(String name, long nanos, long items) {
        double total = totalNanos.merge(name, nanos, Long::sum).doubleValue();
        costs.put(name, total / totalItems.merge(name, items, Long::sum).doubleValue());
    }

    private void record(String name, long nanos, long items) {
        costs.merge(name, (double) nanos / (double) items, Math::min);
    }
}

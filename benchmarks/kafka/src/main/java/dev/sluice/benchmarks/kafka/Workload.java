package dev.sluice.benchmarks.kafka;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The records of one topic. They are drawn from the seed each time, since millions are too many to keep. */
final class Workload {

    /** Stands in for the CPU's limit, which handler times say nothing of. */
    private static final int MOST_EMPTY_PER_SECOND = 600_000;

    private static final int MOST_SLEEPS_PER_SECOND = 150_000;

    private final Row row;
    private final long seed;
    private final int[] recordsOfKey = new int[Keys.COUNT];
    private int records;

    /** Has just enough records that a perfect consumer with these threads would take {@code seconds}. */
    Workload(Row row, int threads, double seconds, long seed) {
        this.row = row;
        this.seed = seed;
        double most = seconds * (row.isEmpty() ? MOST_EMPTY_PER_SECOND : MOST_SLEEPS_PER_SECOND);
        SplittableRandom random = new SplittableRandom(seed);
        long[] nanosOfKey = new long[Keys.COUNT];
        HandlerTime time = new HandlerTime(0, 0);
        while (records < most && time.idealSeconds(threads) < seconds) {
            int key = row.keys().next(random);
            long nanos = 1_000L * row.work().nextMicros(random);
            nanosOfKey[key] += nanos;
            time = new HandlerTime(time.totalNanos() + nanos, Math.max(time.hottestKeyNanos(), nanosOfKey[key]));
            recordsOfKey[key]++;
            records++;
        }
    }

    int records() {
        return records;
    }

    /** How many keys have a record. */
    int keys() {
        return (int) Arrays.stream(recordsOfKey).filter(count -> count > 0).count();
    }

    /** The records in order, as a stream that must stay sequential. */
    Stream<Job> jobs() {
        SplittableRandom random = new SplittableRandom(seed);
        int[] drawn = new int[Keys.COUNT];
        return IntStream.range(0, records).mapToObj(unused -> {
            int key = row.keys().next(random);
            int sequence = drawn[key]++;
            return new Job(key, sequence, row.work().nextMicros(random), drawn[key] == recordsOfKey[key]);
        });
    }
}

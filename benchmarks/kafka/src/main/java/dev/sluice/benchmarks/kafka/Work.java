package dev.sluice.benchmarks.kafka;

import java.util.SplittableRandom;

/** How long the handler sleeps for a record. */
enum Work {
    EMPTY("empty"),
    ONE_MS("1ms"),
    TEN_MS("10ms"),
    /** Log-normal, with a median of 1 ms and a p99 of 66 ms. */
    VARYING("varying");

    private static final double SIGMA = 1.8;

    /** A run may end on one such record, which no scheduling can hide. This keeps that to 2% of the run. */
    private static final int LONGEST_MICROS = 100_000;

    final String label;

    Work(String label) {
        this.label = label;
    }

    int nextMicros(SplittableRandom random) {
        return switch (this) {
            case EMPTY -> 0;
            case ONE_MS -> 1_000;
            case TEN_MS -> 10_000;
            case VARYING -> (int) Math.min(LONGEST_MICROS, Math.ceil(1_000 * Math.exp(SIGMA * random.nextGaussian())));
        };
    }
}

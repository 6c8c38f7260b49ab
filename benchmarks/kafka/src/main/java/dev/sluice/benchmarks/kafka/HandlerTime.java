package dev.sluice.benchmarks.kafka;

/** The time spent in handlers, which bounds how fast any consumer could be. */
record HandlerTime(long totalNanos, long hottestKeyNanos) {

    /** No schedule is shorter than an even share of the work, or than one key's work. */
    double idealSeconds(int threads) {
        return Math.max((double) totalNanos / threads, (double) hottestKeyNanos) / 1e9;
    }
}

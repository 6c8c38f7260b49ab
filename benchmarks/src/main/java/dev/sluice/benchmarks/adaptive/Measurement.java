package dev.sluice.benchmarks.adaptive;

/**
 * What a pool did over a stretch of one phase.
 *
 * @param throughput successful tasks a second
 * @param running the mean number of tasks that had started and not finished
 * @param cores CPU time of this process for each second
 */
record Measurement(double throughput, double running, double cores) {}

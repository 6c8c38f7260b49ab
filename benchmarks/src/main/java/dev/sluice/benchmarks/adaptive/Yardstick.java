package dev.sluice.benchmarks.adaptive;

/**
 * The best that a fixed pool did in a phase.
 *
 * @param throughput tasks a second at the best size
 * @param threadsNeeded the smallest size that came within 95% of that
 */
record Yardstick(double throughput, int bestSize, int threadsNeeded) {}

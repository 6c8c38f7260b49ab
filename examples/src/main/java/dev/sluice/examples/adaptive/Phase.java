package dev.sluice.examples.adaptive;

/**
 * How the dependency behaves for a while.
 *
 * @param bestSize how many calls it serves at once without slowing
 * @param exponent how the time of a call grows with the load beyond that: at 1 calls queue, and above 1 it thrashes
 */
record Phase(String description, int callMillis, int bestSize, double exponent) {}

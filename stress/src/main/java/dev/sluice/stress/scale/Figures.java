package dev.sluice.stress.scale;

import com.google.common.collect.ImmutableMap;

/**
 * What one run measured.
 *
 * @param byName the costs, in the order to print them
 * @param bytesLeft how much more heap is in use once the load has gone than before it came
 */
record Figures(ImmutableMap<String, Double> byName, long bytesLeft) {}

/** Measures ways to consume from Kafka in order by key, on a real broker. */
@NullMarked
package dev.sluice.benchmarks.kafka;

import org.jspecify.annotations.NullMarked;

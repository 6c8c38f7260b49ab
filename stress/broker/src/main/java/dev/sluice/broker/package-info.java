/** A real Kafka broker for tests and benchmarks. */
@NullMarked
package dev.sluice.broker;

import org.jspecify.annotations.NullMarked;

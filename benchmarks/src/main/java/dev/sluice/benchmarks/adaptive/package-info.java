/** The adaptive limit and {@code maxWait} under changing work and overload. Start at {@code PhasesBenchmark}. */
@NullMarked
package dev.sluice.benchmarks.adaptive;

import org.jspecify.annotations.NullMarked;

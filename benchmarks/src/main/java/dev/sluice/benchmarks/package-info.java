/** Sluice against its peers. {@link dev.sluice.benchmarks.Suite} runs the rows of {@code Plan} under JMH. */
@NullMarked
package dev.sluice.benchmarks;

import org.jspecify.annotations.NullMarked;

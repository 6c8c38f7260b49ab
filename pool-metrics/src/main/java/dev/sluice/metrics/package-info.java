/** {@link dev.sluice.metrics.PoolMetrics}, which shows a pool in a Micrometer registry. */
@NullMarked
package dev.sluice.metrics;

import org.jspecify.annotations.NullMarked;

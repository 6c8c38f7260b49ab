/** Counters and listeners. */
@NullMarked
package dev.sluice.internal.stats;

import org.jspecify.annotations.NullMarked;

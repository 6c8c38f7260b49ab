/** Small parts that any package may use: the clock, threads, the log, padded and striped counters. */
@NullMarked
package dev.sluice.internal.util;

import org.jspecify.annotations.NullMarked;

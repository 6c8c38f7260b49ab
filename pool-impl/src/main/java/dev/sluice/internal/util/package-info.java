/** Small parts that any package may use: the clock, threads, the log, padded and striped counters. */
package dev.sluice.internal.util;

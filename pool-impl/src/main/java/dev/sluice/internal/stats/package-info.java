/** Counters and listeners. */
package dev.sluice.internal.stats;

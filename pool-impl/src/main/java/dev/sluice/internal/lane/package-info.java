/** The base of all child executors, and lanes. */
package dev.sluice.internal.lane;

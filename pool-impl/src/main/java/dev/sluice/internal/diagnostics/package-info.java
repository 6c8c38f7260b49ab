/** Dumps, the watchdog and the staged stop, which inspect a pool from outside. */
package dev.sluice.internal.diagnostics;

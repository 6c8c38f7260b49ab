/** Dumps, the watchdog and the staged stop, which inspect a pool from outside. */
@NullMarked
package dev.sluice.internal.diagnostics;

import org.jspecify.annotations.NullMarked;

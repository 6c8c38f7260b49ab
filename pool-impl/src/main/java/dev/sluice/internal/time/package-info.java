/** Alarms, on which scheduled tasks, deadlines and the watchdog are built. */
@NullMarked
package dev.sluice.internal.time;

import org.jspecify.annotations.NullMarked;

/** Alarms, on which scheduled tasks, deadlines and the watchdog are built. */
package dev.sluice.internal.time;

/** Alarms: what schedules and deadlines are made of. */
@NullMarked
package dev.sluice.internal.time;

import org.jspecify.annotations.NullMarked;

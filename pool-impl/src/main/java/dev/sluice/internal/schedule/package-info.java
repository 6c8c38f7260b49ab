/** Delayed and periodic tasks. */
@NullMarked
package dev.sluice.internal.schedule;

import org.jspecify.annotations.NullMarked;

/** Admits tasks, starts and retires workers, and runs their loop. */
@NullMarked
package dev.sluice.internal.engine;

import org.jspecify.annotations.NullMarked;

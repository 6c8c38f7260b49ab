/** Admits tasks, starts and retires workers, and runs their loop. */
package dev.sluice.internal.engine;

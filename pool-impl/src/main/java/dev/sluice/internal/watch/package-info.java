/** Looking into a pool from outside: dumps, the watchdog and the staged stop. None of it is on a task's path. */
@NullMarked
package dev.sluice.internal.watch;

import org.jspecify.annotations.NullMarked;

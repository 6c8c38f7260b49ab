/** Checks that a pool recovers from an {@code Error}. {@link dev.sluice.stress.faults.Faults} is the way in. */
@NullMarked
package dev.sluice.stress.faults;

import org.jspecify.annotations.NullMarked;

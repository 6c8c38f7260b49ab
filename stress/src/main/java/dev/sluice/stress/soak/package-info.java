/** The seeded chaos soak. {@link dev.sluice.stress.soak.Soak} is the way in. */
@NullMarked
package dev.sluice.stress.soak;

import org.jspecify.annotations.NullMarked;

/** What the soak and the scale check share. */
@NullMarked
package dev.sluice.stress;

import org.jspecify.annotations.NullMarked;

/** The scale check. {@link dev.sluice.stress.scale.Scale} is the way in. */
@NullMarked
package dev.sluice.stress.scale;

import org.jspecify.annotations.NullMarked;

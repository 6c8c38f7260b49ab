/** A fixed and an adaptive pool go through changing work, side by side. Start at {@code AdaptiveDemo}. */
@NullMarked
package dev.sluice.examples.adaptive;

import org.jspecify.annotations.NullMarked;

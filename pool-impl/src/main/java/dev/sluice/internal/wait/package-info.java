/** How threads spin, park and wake each other, and the locks and permits built on that. */
@NullMarked
package dev.sluice.internal.wait;

import org.jspecify.annotations.NullMarked;

/** How threads spin, sleep and wake each other. */
@NullMarked
package dev.sluice.internal.wait;

import org.jspecify.annotations.NullMarked;

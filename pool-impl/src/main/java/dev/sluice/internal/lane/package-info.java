/** The base of all child executors, and lanes. */
@NullMarked
package dev.sluice.internal.lane;

import org.jspecify.annotations.NullMarked;

/** The keyed executor, which runs the tasks of each key in order. */
@NullMarked
package dev.sluice.internal.keyed;

import org.jspecify.annotations.NullMarked;

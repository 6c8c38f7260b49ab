/** The built-in queue. */
@NullMarked
package dev.sluice.internal.queue;

import org.jspecify.annotations.NullMarked;

/** The ways in: a builder, a drop-in {@code ThreadPoolExecutor}, and the queue that both are fastest on. */
@NullMarked
package dev.sluice;

import org.jspecify.annotations.NullMarked;

/** Puts one pool together, and has what concerns all of it: shutdown, statistics and its child executors. */
@NullMarked
package dev.sluice.internal.pool;

import org.jspecify.annotations.NullMarked;

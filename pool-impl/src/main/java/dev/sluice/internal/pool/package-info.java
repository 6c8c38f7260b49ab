/** Puts one pool together, and has what concerns all of it: shutdown, statistics and its child executors. */
package dev.sluice.internal.pool;

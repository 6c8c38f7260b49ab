/** Futures, and the wrappers that go around users' tasks. */
@NullMarked
package dev.sluice.internal.task;

import org.jspecify.annotations.NullMarked;

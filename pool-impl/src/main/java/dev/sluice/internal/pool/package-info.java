/** The manager and its workers. */
@NullMarked
package dev.sluice.internal.pool;

import org.jspecify.annotations.NullMarked;

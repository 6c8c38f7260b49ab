/** Where and when users' callbacks run, so that they cannot block the pool or find it half changed. */
@NullMarked
package dev.sluice.internal.callback;

import org.jspecify.annotations.NullMarked;

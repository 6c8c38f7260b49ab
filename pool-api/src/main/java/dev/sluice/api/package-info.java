/** A {@link dev.sluice.api.Pool}, its settings and statistics, and the hooks that plug into it. */
@NullMarked
package dev.sluice.api;

import org.jspecify.annotations.NullMarked;

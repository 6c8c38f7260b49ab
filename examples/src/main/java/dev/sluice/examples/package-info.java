/** The metrics demo: a pool hashes real files through calm load, a spike and overload. Start at {@code Demo}. */
@NullMarked
package dev.sluice.examples;

import org.jspecify.annotations.NullMarked;

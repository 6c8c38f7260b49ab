/** A file server with one event loop, which leaves every read of the disk to a pool. Start at {@code FileServer}. */
@NullMarked
package dev.sluice.examples.files;

import org.jspecify.annotations.NullMarked;

/** What a worker is running, and the set of workers. */
@NullMarked
package dev.sluice.internal.worker;

import org.jspecify.annotations.NullMarked;

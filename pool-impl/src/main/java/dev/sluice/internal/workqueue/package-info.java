/** The pool's queue as the engine sees it, over the built-in queue or a plugged-in one. */
@NullMarked
package dev.sluice.internal.workqueue;

import org.jspecify.annotations.NullMarked;

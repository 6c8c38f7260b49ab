/** The pool's queue as the engine sees it, over the built-in queue or a plugged-in one. */
package dev.sluice.internal.workqueue;

/**
 * jcstress tests of the engine's weak memory accesses, and of the happens-before edges that its interfaces promise.
 * They use only the public API. jcstress forbids any outcome that a test does not list.
 */
@NullMarked
package dev.sluice.stress.memory;

import org.jspecify.annotations.NullMarked;

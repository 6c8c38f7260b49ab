/** Lanes, priorities, keys, timers, groups and completions: control over tasks, built on a pool's engine. */
@NullMarked
package dev.sluice.internal.layer;

import org.jspecify.annotations.NullMarked;

/** What a pool and its child executors have in common: state, context, life cycle and recovery. */
@NullMarked
package dev.sluice.internal.executor;

import org.jspecify.annotations.NullMarked;

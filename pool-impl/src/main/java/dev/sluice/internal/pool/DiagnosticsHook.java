package dev.sluice.internal.pool;

import dev.sluice.internal.executor.ExecutorContext;

/** The few events that diagnostics need and that users' listeners are not told. */
public interface DiagnosticsHook {

    DiagnosticsHook NONE = new DiagnosticsHook() {};

    /** A submit is about to throw because the pool, or one of its child executors, is full. */
    default void rejectedAsFull(ExecutorContext context) {}

    default void reconfigured() {}
}

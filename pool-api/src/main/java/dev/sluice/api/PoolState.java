package dev.sluice.api;

/** The stages of a pool's life. A pool only moves forward through them, and may skip one. */
public enum PoolState {
    /** Accepts tasks and runs them. */
    RUNNING,
    /** After {@code shutdown()}: accepts nothing, and runs what is queued. */
    SHUTDOWN,
    /** After {@code shutdownNow()}: running tasks have been interrupted and the queue handed back. */
    STOP,
    /** Every task has ended and every thread has exited. */
    TERMINATED
}

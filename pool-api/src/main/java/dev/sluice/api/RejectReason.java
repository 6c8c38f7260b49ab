package dev.sluice.api;

/** Why a pool could not take a task. */
public enum RejectReason {
    /** Every thread that it can have is taken, and the queue is full. */
    FULL,
    /** It has been shut down. */
    SHUTDOWN,
    /** It has no thread and could not start one. */
    NO_THREAD
}

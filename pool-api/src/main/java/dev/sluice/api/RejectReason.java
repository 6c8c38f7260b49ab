package dev.sluice.api;

/** Why a pool could not take a task. */
public enum RejectReason {
    /** Every thread that it can have is taken, and the queue is full. */
    FULL,
    /** It has been shut down. */
    SHUTDOWN,
    /** It has no thread and could not start one. */
    NO_THREAD,
    /** The task would wait for longer than {@code maxWait}, or there has been more work than it can do for that long. */
    OVERLOADED;

    /** Whether the task was rejected for want of room, which may come. That is so for FULL and OVERLOADED. */
    public boolean isLackOfRoom() {
        return this == FULL || this == OVERLOADED;
    }
}

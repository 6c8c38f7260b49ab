package dev.sluice.api;

/** What became of a task. Each task given to a pool has exactly one ending. */
public enum Ending {
    /** It ran and returned. */
    COMPLETED,
    /** It threw, ran past its deadline, or a decorator or hook kept it from running. */
    FAILED,
    /** Its future was cancelled, or it was taken out with {@code remove}. */
    CANCELLED,
    /** It waited past its queue deadline, and did not run. */
    EXPIRED,
    /** Its submitter got an exception, or false from {@code tryExecute}. */
    REJECTED,
    /** A reject handler discarded it, or evicted it from the queue. */
    DISCARDED,
    /** A reject handler passed it to another executor, or a user's JDK handler took it over. */
    FORWARDED,
    /** {@code shutdownNow()} returned it. */
    HANDED_BACK
}

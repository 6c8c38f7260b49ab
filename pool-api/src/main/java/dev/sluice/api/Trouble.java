package dev.sluice.api;

/**
 * What a pool's watchdog has found.
 *
 * @param kind the sort of trouble
 * @param summary one sentence on it
 * @param dump the pool at that moment
 */
public record Trouble(Kind kind, String summary, PoolDump dump) {

    /** The sorts of trouble. Each is reported at most once a minute. */
    public enum Kind {
        /** A task has run for longer than {@code watchTasksLongerThan}. */
        LONG_TASK,
        /** Tasks have been waiting for a thread, or been refused, for longer than {@code watchSaturationLongerThan}. */
        SATURATION,
        /** One of those two, where the dump shows a deadlock. */
        DEADLOCK
    }
}

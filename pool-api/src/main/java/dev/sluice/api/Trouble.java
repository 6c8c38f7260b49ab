package dev.sluice.api;

/**
 * What a pool's watchdog has found.
 *
 * <p>It is immutable, and equal to another with the same contents. This interface is not meant to be implemented
 * elsewhere, and may gain methods.
 */
public interface Trouble {

    /** The sort of trouble. */
    Kind kind();

    /** One sentence on it. */
    String summary();

    /** The pool at that moment. */
    PoolDump dump();

    /** The sorts of trouble. Each is reported at most once a minute. */
    enum Kind {
        /** A task has run for longer than {@code watchTasksLongerThan}. */
        LONG_TASK,
        /** Tasks have been waiting for a thread, or been rejected, for longer than {@code watchSaturationLongerThan}. */
        SATURATION,
        /** One of those two, where the dump shows a deadlock. */
        DEADLOCK
    }
}

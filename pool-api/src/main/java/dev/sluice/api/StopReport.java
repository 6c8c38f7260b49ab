package dev.sluice.api;

import java.util.List;

/**
 * How {@link Pool#stop} went. Tasks go by their {@linkplain Labelled label}, else by their class.
 *
 * <p>It is immutable, and equal to another with the same contents. This interface is not meant to be implemented
 * elsewhere, and may gain methods.
 */
public interface StopReport {

    /** Whether the pool has terminated. */
    boolean terminated();

    /** The counts for the time of the stop alone. */
    PoolStats during();

    /** The tasks that never started, as from {@link Lane#shutdownNow()}. Their callers' futures are cancelled. */
    List<Runnable> unrun();

    /** The tasks that were running when the grace period ended. */
    List<String> interrupted();

    /** The interrupted tasks that are running still, each with its thread. Their futures are cancelled. */
    List<String> stuck();

    /** How many tasks returned or threw during the stop, interrupted ones included. */
    default long finished() {
        return during().completed() + during().failed();
    }

    /** Whether every task finished within the grace period. */
    default boolean drained() {
        return terminated() && unrun().isEmpty() && interrupted().isEmpty();
    }
}

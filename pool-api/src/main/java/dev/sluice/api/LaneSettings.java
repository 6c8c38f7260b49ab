package dev.sluice.api;

/**
 * The settings of a lane, as {@link Pool#lane} offers them. Each setter checks its value at once. This interface is not
 * meant to be implemented elsewhere, and may gain methods.
 */
public interface LaneSettings {

    /** The most of the pool's threads that the lane may use at once. By default, all of them. */
    LaneSettings threads(int threads);

    /** How many tasks the lane holds beyond those that it may run at once. By default, 65,536. */
    LaneSettings queueCapacity(int capacity);

    /** Lets tasks wait in any number, until memory runs out. */
    LaneSettings unboundedQueue();

    /** What happens to a task that the lane cannot take. By default, {@link RejectHandler#abort()}. */
    LaneSettings onReject(RejectHandler handler);
}

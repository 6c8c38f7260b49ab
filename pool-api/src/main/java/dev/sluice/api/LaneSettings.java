package dev.sluice.api;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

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

    /** Finds how many tasks to run at once, from 1 to {@link #threads}. */
    default LaneSettings adaptive() {
        return adaptive(AdaptiveMode.ON);
    }

    /** Turns the lane's adaptive limit on or off, or has it only observe. By default it is off. */
    LaneSettings adaptive(AdaptiveMode mode);

    /** Bounds the lane's queue by time: see {@link PoolSettings#maxWait}. Null, the default, is no limit. */
    LaneSettings maxWait(@Nullable Duration limit);

    /** What happens to a task that the lane cannot take. By default, {@link RejectHandler#abort()}. */
    LaneSettings onReject(RejectHandler handler);

    /**
     * Applies settings by name, as {@link PoolSettings#settings} does. The names are
     * {@code threads}, {@code queue-capacity}, {@code adaptive}, {@code max-wait} and {@code on-reject}.
     */
    LaneSettings settings(Map<?, ?> byName);
}

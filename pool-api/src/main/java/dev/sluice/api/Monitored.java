package dev.sluice.api;

import java.util.Map;

/**
 * Something with a name, limits and counts of its own: a pool, a lane, a keyed executor or a limiter. This interface is
 * not meant to be implemented elsewhere, and may gain methods.
 */
public interface Monitored {

    /** The name that this goes by in messages and meters. A lane's is {@code pool/lane}. */
    String name();

    /** Where this is in its life. */
    PoolState state();

    /** The settings in force. */
    PoolConfig config();

    /** Its own settings, by name, as {@link #reconfigure(Map)} takes them. A lane of priority has none. */
    Map<String, String> settings();

    /**
     * Changes settings by name, such as {@code threads=8}, in one step. Running and waiting tasks go on.
     *
     * @throws IllegalArgumentException for an unknown name or a bad value; nothing has then changed
     * @throws IllegalStateException for a lane of priority, which has its pool's settings
     */
    void reconfigure(Map<?, ?> byName);

    /** The counts: exact at rest, and read without holding up any submitter or worker. A pool's include its lanes'. */
    PoolStats stats();

    /** Starts telling {@code listener} what happens here. A pool's listeners also hear of the tasks of its lanes. */
    void addListener(PoolListener listener);

    /** Stops telling {@code listener}. Calls that are under way may still finish. */
    void removeListener(PoolListener listener);
}

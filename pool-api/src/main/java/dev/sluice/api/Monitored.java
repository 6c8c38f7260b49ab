package dev.sluice.api;

/** Something with a name, limits and counts of its own: a pool, a lane, a keyed executor or a limiter. */
public interface Monitored {

    /** The name that this goes by in messages and meters. A lane's is {@code pool/lane}. */
    String name();

    /** Where this is in its life. */
    PoolState state();

    /** The settings in force. */
    PoolConfig config();

    /** The counts: exact at rest, and read without holding up any submitter or worker. A pool's include its lanes'. */
    PoolStats stats();

    /** Starts telling {@code listener} what happens here. A pool's listeners also hear of the tasks of its lanes. */
    void addListener(PoolListener listener);

    /** Stops telling {@code listener}. Calls that are under way may still finish. */
    void removeListener(PoolListener listener);
}

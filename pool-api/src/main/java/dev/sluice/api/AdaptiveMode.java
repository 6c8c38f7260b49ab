package dev.sluice.api;

/** Whether a pool, lane, keyed executor or limiter finds for itself how many tasks to run at once: its <em>limit</em>. */
public enum AdaptiveMode {
    /** The limit is the most threads that the settings allow. */
    OFF,
    /** As {@link #OFF}, but {@link PoolStats#suggestedLimit()} shows the limit that it would try first. */
    OBSERVE,
    /** The limit follows the work, from 1 to the most threads that the settings allow. */
    ON
}

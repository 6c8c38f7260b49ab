package dev.sluice.api;

import java.util.Map;

/**
 * A lane, a keyed executor or a limiter as JMX shows it, under a name such as {@code
 * dev.sluice:type=Lane,name="orders/db"}. {@link PoolStats} defines the counts.
 */
public interface MonitoredMXBean {

    /** See {@link Monitored#name()}. */
    String getName();

    /** A {@link PoolState}. */
    String getState();

    /** The settings in force, by name. */
    Map<String, String> getSettings();

    /** The most tasks that may run at once, which is less than the most threads under an adaptive limit. */
    int getLimit();

    /** Tasks that are running. */
    int getActive();

    /** Tasks that wait to. */
    int getQueued();

    /** Tasks that ran and returned. */
    long getCompleted();

    /** Tasks that failed. */
    long getFailed();

    /** Tasks that were rejected. */
    long getRejected();

    /** Applies settings by name in one step, such as {@code threads=40; queue-capacity=500}. */
    void reconfigure(String settings);
}

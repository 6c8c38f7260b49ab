package dev.sluice.api;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * The settings of a pool that can change while it runs. {@link PoolSettings} describes each one.
 *
 * <p>It is immutable, and equal to another with the same settings. This interface is not meant to be implemented
 * elsewhere, and may gain methods.
 */
public interface PoolConfig {

    /** The {@link #queueCapacity()} of a queue with no bound. */
    int UNBOUNDED = Integer.MAX_VALUE;

    /** How many threads stay when idle. */
    int coreThreads();

    /** The most threads that the pool may have. */
    int maxThreads();

    /** How long a thread above the core size stays idle before it exits. */
    Duration keepAlive();

    /** Whether core threads also exit after the keep-alive. */
    boolean coreThreadsTimeOut();

    /** How many tasks may wait: 0 for direct hand-off, or {@link #UNBOUNDED}. */
    int queueCapacity();

    /** How many tasks may wait in all of the pool's lanes and keyed executors together; or {@link #UNBOUNDED}. */
    int totalLaneCapacity();

    /** Whether a busy pool queues first or starts threads first. */
    Growth growth();

    /** Whether the pool finds for itself how many tasks to run at once. */
    AdaptiveMode adaptive();

    /** The longest wait for which a task is accepted. */
    Optional<Duration> maxWait();

    /** What happens to a task that the pool cannot take. */
    RejectHandler rejectHandler();

    /** The limits on how long each task may wait and run. */
    Deadlines deadlines();

    /** How long a task may run before the watchdog reports it. */
    Optional<Duration> watchTasksLongerThan();

    /** How long the pool may be saturated before the watchdog reports it. */
    Optional<Duration> watchSaturationLongerThan();

    /**
     * These settings by name, as {@link PoolSettings#settings(Map)} takes them. A reject handler that is not one of
     * Sluice's is named too, but only settings that have that handler already will take the name back.
     */
    Map<String, String> toSettings();

    /** Starts an edited copy of these settings. To change a pool, use {@link Pool#reconfigure}. */
    Builder toBuilder();

    /** Settings being edited, as {@link Pool#reconfigure} offers them. */
    interface Builder extends PoolSettings<Builder> {

        /**
         * Returns the settings.
         *
         * @throws IllegalArgumentException if they contradict each other
         */
        PoolConfig build();
    }
}

package dev.sluice.api;

import java.util.Map;

/** A pool as JMX shows it, under {@code dev.sluice:type=Pool,name="orders"}. {@link PoolStats} defines the counts. */
public interface PoolMXBean {

    /** The pool's name. */
    String getName();

    /** A {@link PoolState}. */
    String getState();

    /** Whether the pool is paused. */
    boolean isPaused();

    /** The settings in force, by name. */
    Map<String, String> getSettings();

    /** How many threads stay when idle. */
    int getCoreThreads();

    /** The most threads that the pool may have. */
    int getMaxThreads();

    /** The most tasks that may run at once, which is less than the most threads under an adaptive limit. */
    int getLimit();

    /** How many tasks may wait. */
    int getQueueCapacity();

    /** Threads, busy or idle. */
    int getThreads();

    /** Tasks that are on a worker. */
    int getActive();

    /** Tasks that wait for one. */
    int getQueued();

    /** Tasks that ran and returned. */
    long getCompleted();

    /** Tasks that failed. */
    long getFailed();

    /** Tasks that were rejected. */
    long getRejected();

    /** Sets both sizes in one step. */
    void resize(int coreThreads, int maxThreads);

    /** Applies settings by name in one step, such as {@code max-threads=40; queue-capacity=500}. */
    void reconfigure(String settings);

    /** See {@link Pool#pause()}. */
    void pause();

    /** See {@link Pool#resume()}. */
    void resume();

    /** {@link Pool#dump()}, as text. */
    String dump();
}

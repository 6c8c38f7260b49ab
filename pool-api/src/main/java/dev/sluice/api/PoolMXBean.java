package dev.sluice.api;

/** A pool as JMX shows it, under {@code dev.sluice:type=Pool,name="orders"}. */
public interface PoolMXBean extends MonitoredMXBean {

    /** Whether the pool is paused. */
    boolean isPaused();

    /** How many threads stay when idle. */
    int getCoreThreads();

    /** The most threads that the pool may have. */
    int getMaxThreads();

    /** How many tasks may wait. */
    int getQueueCapacity();

    /** Threads, busy or idle. */
    int getThreads();

    /** Sets both sizes in one step. */
    void resize(int coreThreads, int maxThreads);

    /** See {@link Pool#pause()}. */
    void pause();

    /** See {@link Pool#resume()}. */
    void resume();

    /** {@link Pool#dump()}, as text. */
    String dump();
}

package dev.sluice.spring;

/**
 * The keys under {@code sluice.pools.<name>}, for IDEs, which complete the keys of a map's values from their type.
 * Nothing is bound to it: the values go to {@link dev.sluice.api.PoolSettings#settings} as text.
 */
record PoolProperties(
        String threads,
        String coreThreads,
        String maxThreads,
        String keepAlive,
        Boolean coreThreadsTimeOut,
        String queueCapacity,
        String growth,
        String adaptive,
        String maxWait,
        String onReject,
        String queueDeadline,
        String runDeadline,
        String watchTasksLongerThan,
        String watchSaturationLongerThan,
        Boolean spinning,
        Boolean priorities,
        Boolean virtualThreads,
        Boolean jmx,
        Boolean scheduled,
        String maxTimers,
        Boolean cancelTimersOnShutdown) {}

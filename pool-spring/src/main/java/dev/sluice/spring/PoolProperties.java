package dev.sluice.spring;

import java.util.Map;

/**
 * The keys under {@code sluice.pools.<name>}, for IDEs, which complete the keys of a map's values from their type.
 * Nothing is bound to these types: the values go to {@link dev.sluice.api.PoolSettings#settings} and its like as text.
 */
record PoolProperties(
        String threads,
        String coreThreads,
        String maxThreads,
        String keepAlive,
        Boolean coreThreadsTimeOut,
        String queueCapacity,
        String totalLaneCapacity,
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
        Boolean cancelTimersOnShutdown,
        Map<String, OfLane> lanes,
        Map<String, OfKeyed> keyed) {

    record OfLane(String threads, String queueCapacity, String adaptive, String maxWait, String onReject) {}

    record OfKeyed(
            String threads,
            String adaptive,
            String capacity,
            String capacityPerKey,
            String threadsPerKey,
            String maxWait,
            Boolean oldestFirst,
            String afterFailure,
            String onReject) {}

    /** The keys under {@code sluice.limiters.<name>}. */
    record OfLimiter(String threads, String capacity, String adaptive, String maxWait, Boolean jmx) {}
}

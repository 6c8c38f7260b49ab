package dev.sluice.api.internal;

import com.google.common.collect.Maps;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectReason;
import java.time.Duration;
import java.util.Map;

/** The values of a {@link PoolStats}. */
public record PoolStatsImpl(
        PoolState state,
        int threads,
        int largestThreads,
        int limit,
        int suggestedLimit,
        String limitReason,
        int active,
        int queued,
        int queuedInLanes,
        int scheduled,
        int blockedSubmitters,
        long threadsStarted,
        long threadsRetired,
        long ranInCaller,
        Duration busyTime,
        Duration oldestWait,
        Map<Ending, Long> endings,
        Map<RejectReason, Long> rejections)
        implements PoolStats {

    public PoolStatsImpl {
        endings = Maps.immutableEnumMap(endings);
        rejections = Maps.immutableEnumMap(rejections);
    }

    @Override
    public PoolStats minus(PoolStats earlier) {
        return new PoolStatsImpl(
                state,
                threads,
                largestThreads,
                limit,
                suggestedLimit,
                limitReason,
                active,
                queued,
                queuedInLanes,
                scheduled,
                blockedSubmitters,
                threadsStarted - earlier.threadsStarted(),
                threadsRetired - earlier.threadsRetired(),
                ranInCaller - earlier.ranInCaller(),
                busyTime.minus(earlier.busyTime()),
                oldestWait,
                Maps.toMap(endings.keySet(), ending -> ended(ending) - earlier.ended(ending)),
                Maps.toMap(rejections.keySet(), reason -> rejections(reason) - earlier.rejections(reason)));
    }

    @Override
    public String toString() {
        return RecordText.of(PoolStats.class, this);
    }
}

package dev.sluice.api.internal;

import com.google.common.collect.ImmutableMap;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolDump;
import dev.sluice.api.PoolStats;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The values of a {@link PoolDump}. The collections are copied, in their order. */
public record PoolDumpImpl(
        String name,
        boolean paused,
        PoolConfig config,
        PoolStats stats,
        Map<String, PoolStats> lanes,
        Map<String, List<String>> haltedKeys,
        Map<String, Integer> queued,
        List<Busy> busy,
        List<String> deadlocks)
        implements PoolDump {

    public PoolDumpImpl {
        lanes = ImmutableMap.copyOf(lanes);
        haltedKeys = ImmutableMap.copyOf(haltedKeys);
        queued = ImmutableMap.copyOf(queued);
        busy = List.copyOf(busy);
        deadlocks = List.copyOf(deadlocks);
    }

    @Override
    public String toString() {
        return DumpText.of(this);
    }

    /** The values of a {@link PoolDump.Busy}. */
    public record BusyImpl(
            List<String> threads,
            Map<String, Integer> tasks,
            Thread.State state,
            List<StackTraceElement> stack,
            @Nullable String waitingFor,
            @Nullable String owner,
            List<StackTraceElement> ownerStack,
            Duration longestRun)
            implements Busy {

        public BusyImpl {
            threads = List.copyOf(threads);
            tasks = ImmutableMap.copyOf(tasks);
            stack = List.copyOf(stack);
            ownerStack = List.copyOf(ownerStack);
        }

        @Override
        public String toString() {
            return RecordText.of(Busy.class, this);
        }
    }
}

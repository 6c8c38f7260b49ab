package dev.sluice.api;

import com.google.common.collect.ImmutableMap;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a pool was doing at one moment. {@link #toString()} is the form for people. Tasks go by their {@linkplain
 * Labelled label}, else by their class. Only pools make these: the constructor may gain components.
 *
 * @param name the pool's name
 * @param paused whether it was paused
 * @param config its settings
 * @param stats its counts
 * @param lanes the counts of its open lanes, levels and keyed executors, by name
 * @param queued how many of each kind of task waited, commonest first; of the first 100,000
 * @param busy its busy threads, the largest group first; of the first 1,000
 * @param deadlocks a sentence on each deadlock that was found
 */
public record PoolDump(
        String name,
        boolean paused,
        PoolConfig config,
        PoolStats stats,
        Map<String, PoolStats> lanes,
        Map<String, Integer> queued,
        List<Busy> busy,
        List<String> deadlocks) {

    /** Copies the collections, in their order. */
    public PoolDump {
        lanes = ImmutableMap.copyOf(lanes);
        queued = ImmutableMap.copyOf(queued);
        busy = List.copyOf(busy);
        deadlocks = List.copyOf(deadlocks);
    }

    /**
     * Threads that were at the same place in the code.
     *
     * @param threads their names
     * @param tasks how many of each kind of task they ran, commonest first
     * @param state their state
     * @param stack their stack, innermost first, down to the task
     * @param waitingFor the lock, or the task of this pool, that they waited for, if that is known
     * @param owner the thread that held that lock
     * @param ownerStack where the owner was
     * @param longestRun about how long the oldest of these tasks had run; zero unless timers or the watchdog are on
     */
    public record Busy(
            List<String> threads,
            Map<String, Integer> tasks,
            Thread.State state,
            List<StackTraceElement> stack,
            @Nullable String waitingFor,
            @Nullable String owner,
            List<StackTraceElement> ownerStack,
            Duration longestRun) {

        /** Copies the collections, in their order. */
        public Busy {
            threads = List.copyOf(threads);
            tasks = ImmutableMap.copyOf(tasks);
            stack = List.copyOf(stack);
            ownerStack = List.copyOf(ownerStack);
        }
    }

    @Override
    public String toString() {
        return DumpText.of(this);
    }
}

package dev.sluice.internal.keyed;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.api.AfterFailure;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.internal.KeyedSettingsImpl;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.lane.ChildBounds;
import dev.sluice.internal.wait.Permits;
import org.jspecify.annotations.Nullable;

/** The bounds that refuse a task of one key while the executor has room for those of others. */
final class KeyBounds {

    /** In a bulkhead, a key may have this many tasks for each place that it leaves free. */
    private static final int TASKS_PER_FREE_PLACE = 8;

    enum Bound {
        CAPACITY_PER_KEY,
        HALTED_CAPACITY,
        SHARE_OF_CAPACITY,
        MAX_WAIT
    }

    private final ExecutorContext context;
    private final Permits permits;
    private final ChildBounds childBounds;
    private final int capacityPerKey;

    /** Whether a key's bound also depends on the tasks of other keys. */
    final boolean bulkhead;

    /** Whether a bound goes by how many tasks a key has, so that the end of each must be counted and signalled. */
    final boolean limitsEachKey;

    /** Whether any bound can be reached, so that each submit must find its key's queue. */
    final boolean anyCanBeReached;

    KeyBounds(ExecutorContext context, Permits permits, ChildBounds childBounds, KeyedSettingsImpl settings) {
        this.context = context;
        this.permits = permits;
        this.childBounds = childBounds;
        capacityPerKey = settings.capacityPerKey();
        bulkhead = settings.isBulkhead();
        limitsEachKey = bulkhead || capacityPerKey != PoolConfig.UNBOUNDED;
        anyCanBeReached = limitsEachKey || settings.afterFailure() == AfterFailure.HALT;
    }

    /** The bound that another task of this key would pass, if any. */
    @Nullable
    Bound reached(KeyQueues locked, KeyQueue queue) {
        if (queue.halted && locked.haltedTasks() >= context.config().queueCapacity()) {
            return Bound.HALTED_CAPACITY;
        }
        int pending = queue.pending();
        if (pending >= capacityPerKey) {
            return Bound.CAPACITY_PER_KEY;
        }
        if (!bulkhead || queue.halted) {
            return null;
        }
        PoolConfig config = context.config();
        long unfinished = permits.held() - Math.min(locked.haltedTasks(), config.queueCapacity());
        if (isTooMany(pending, config.queueCapacity() - unfinished)
                || isTooMany(queue.waiting(), childBounds.freePlacesInLanes())) {
            return Bound.SHARE_OF_CAPACITY;
        }
        return config.maxWait().isPresent() && wouldWaitTooLong(locked, queue, pending, unfinished, config)
                ? Bound.MAX_WAIT
                : null;
    }

    /** The less room there is, the lighter a key must be. The last place is kept for a key that has no task. */
    private static boolean isTooMany(int tasks, long freePlaces) {
        return tasks > 0 && tasks > TASKS_PER_FREE_PLACE * (freePlaces - 1);
    }

    /** A task waits for the earlier ones of its own key. Each other key gets at most as many turns in that time. */
    private boolean wouldWaitTooLong(
            KeyQueues locked, KeyQueue queue, int pending, long unfinished, PoolConfig config) {
        long ahead = Math.min(unfinished, (pending + 1L) * locked.activeKeys());
        int threads = Math.min(locked.threadsPerKey(), context.limit());
        int turns = pending / threads;
        if (turns == 0 && locked.ready.isEmpty()) {
            return false; // It would be the next to start, whatever backlog other keys have behind their own limits.
        }
        double ownWait = (double) turns * queue.account.meanNanos();
        return ahead >= context.regulator().mostUnfinished(config)
                || ownWait > NANOSECONDS.convert(config.maxWait().orElseThrow());
    }

    /** For a rejection's message. */
    String describe(Bound bound, int capacity) {
        // Not a switch, whose hidden table would be a class to initialize: see Preload.
        if (bound == Bound.CAPACITY_PER_KEY) {
            return "this key's pending tasks have reached capacityPerKey " + capacityPerKey;
        }
        if (bound == Bound.HALTED_CAPACITY) {
            return "this key is halted, and the tasks of halted keys have reached capacity " + capacity;
        }
        return bound == Bound.SHARE_OF_CAPACITY
                ? "what is left of capacity " + capacity
                        + ", or of its pool's totalLaneCapacity, is kept for keys with fewer tasks"
                : "this key's task would wait too long";
    }
}

package dev.sluice.api;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link KeyedExecutor}, as {@link Pool#keyed} offers them. Each setter checks its value at once. This
 * interface is not meant to be implemented elsewhere, and may gain methods.
 */
public interface KeyedSettings {

    /** The most tasks that may run at once, over all keys. By default, as many as the pool has threads. */
    KeyedSettings threads(int threads);

    /** Finds how many tasks to run at once, from 1 to {@link #threads}. */
    default KeyedSettings adaptive() {
        return adaptive(AdaptiveMode.ON);
    }

    /** Turns the adaptive limit on or off, or has it only observe. By default it is off. */
    KeyedSettings adaptive(AdaptiveMode mode);

    /** The most tasks that may be pending, running ones included, over all keys. By default, 65,536. */
    KeyedSettings capacity(int tasks);

    /** The most tasks that may be pending for one key, its running one included. By default, only the total counts. */
    KeyedSettings capacityPerKey(int tasks);

    /**
     * Makes the executor a bulkhead. Each key runs up to this many tasks at once, and as the executor fills, the keys with the
     * most tasks are refused first. Above 1, a key's tasks still start in order, but overlap. By default a key runs one task
     * at a time, and any key can take all of the capacity.
     */
    KeyedSettings threadsPerKey(int threads);

    /**
     * Rejects a task that would wait for longer than this, so the keys with the longest backlogs are refused first. It needs
     * {@link #threadsPerKey}. Null, the default, is no limit.
     */
    KeyedSettings maxWait(@Nullable Duration limit);

    /**
     * Whether a free thread goes to the key whose next task is the oldest. That clears a backlog soonest, and is not fair. By
     * default it goes to the key that has used the least time.
     */
    KeyedSettings oldestFirst(boolean oldestFirst);

    /** What a key does once one of its tasks has failed. By default it continues. */
    KeyedSettings afterFailure(AfterFailure choice);

    /** What happens to a task for which there is no room. By default, {@link RejectHandler#abort()}. */
    KeyedSettings onReject(RejectHandler handler);

    /** Applies settings by name, as {@link PoolSettings#settings} does. The names are those of these setters. */
    KeyedSettings settings(Map<?, ?> byName);
}

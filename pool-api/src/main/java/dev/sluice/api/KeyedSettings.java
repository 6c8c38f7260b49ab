package dev.sluice.api;

import java.util.Map;

/**
 * The settings of a {@link KeyedExecutor}, as {@link Pool#keyed} offers them. Each setter checks its value at once. This
 * interface is not meant to be implemented elsewhere, and may gain methods.
 */
public interface KeyedSettings {

    /** The most keys that may run at once. By default, as many as the pool has threads. */
    KeyedSettings threads(int threads);

    /** Finds how many keys to run at once, from 1 to {@link #threads}. */
    default KeyedSettings adaptive() {
        return adaptive(AdaptiveMode.ON);
    }

    /** Turns the adaptive limit on or off, or has it only observe. By default it is off. */
    KeyedSettings adaptive(AdaptiveMode mode);

    /** The most tasks that may be pending, running ones included, over all keys. By default, 65,536. */
    KeyedSettings capacity(int tasks);

    /** The most tasks that may be pending for one key, its running one included. By default, only the total counts. */
    KeyedSettings capacityPerKey(int tasks);

    /** What a key does once one of its tasks has failed. By default it continues. */
    KeyedSettings afterFailure(AfterFailure choice);

    /** What happens to a task for which there is no room. By default, {@link RejectHandler#abort()}. */
    KeyedSettings onReject(RejectHandler handler);

    /** Applies settings by name, as {@link PoolSettings#settings} does. The names are those of these setters. */
    KeyedSettings settings(Map<?, ?> byName);
}

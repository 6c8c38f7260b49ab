package dev.sluice.internal.keyed;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A hash map that frees its table once it has emptied, and stays consistent if memory runs out. Not thread-safe. */
final class ShrinkingMap<K, V> {

    /** A map that has been larger than this is copied once it has shrunk by this factor. */
    private static final int SHRINK_FACTOR = 1_024;

    private Map<K, V> map = new HashMap<>();
    private int largestSize;

    boolean isEmpty() {
        return map.isEmpty();
    }

    @Nullable
    V get(K key) {
        return map.get(key);
    }

    Collection<V> values() {
        return map.values();
    }

    /** Throws only if it has changed nothing. */
    void put(K key, V value) {
        try {
            map.put(key, value);
        } catch (OutOfMemoryError e) {
            if (map.get(key) != value) { // A HashMap inserts first and grows afterwards, and works without growing.
                throw e;
            }
        }
        largestSize = Math.max(largestSize, map.size());
    }

    /** Never throws. */
    void remove(K key) {
        try {
            map.remove(key);
            if (largestSize > SHRINK_FACTOR && map.size() < largestSize / SHRINK_FACTOR) {
                map = new HashMap<>(map);
                largestSize = map.size();
            }
        } catch (OutOfMemoryError e) {
            // The next removal shrinks it.
        }
    }
}

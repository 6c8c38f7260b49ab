package dev.sluice.internal.keyed;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A hash map that gives its table back once it has emptied, and that a full heap leaves whole. It needs a lock. */
final class ShrinkingMap<K, V> {

    /** A map that has grown past this is replaced once it has emptied by this factor. */
    private static final int SIZE_KEPT = 1_024;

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
            if (largestSize > SIZE_KEPT && map.size() < largestSize / SIZE_KEPT) {
                map = new HashMap<>(map);
                largestSize = map.size();
            }
        } catch (OutOfMemoryError e) {
            // The next removal shrinks it.
        }
    }
}

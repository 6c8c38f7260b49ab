package dev.sluice.internal.keyed;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.util.StackSpace;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Gives equal keys one <em>id</em>, which can be compared without calling users' code. So a key's {@code hashCode} and
 * {@code equals} run only on the thread that passed it in, with no lock held. A string, a boxed primitive, a UUID or an
 * enum is its own id. Any other key gets an {@link Id}, which lives while it has references.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>No two ids with references have equal keys. An id that has lost its last reference never gets another.
 *   <li>Ids whose keys have one hash form a chain, newest first. It changes only under this object's monitor. An id that
 *       leaves keeps its link to the older ones, so a chain can be walked without the monitor.
 * </ol>
 */
final class KeyInterner {

    private final ShrinkingMap<Integer, Chain> chains = new ShrinkingMap<>();
    private long lastSerial;

    private static final class Chain {
        /** Boxed once, so that removing the chain allocates nothing. */
        final Integer hash;

        @Nullable
        Id newest;

        Chain(Integer hash) {
            this.hash = hash;
        }
    }

    private static final class Id {
        final Object key;
        final Chain chain;
        final long serial;
        final AtomicInteger references = new AtomicInteger(1);
        volatile @Nullable Id older;

        @Nullable
        Id newer;

        Id(Object key, Chain chain, long serial) {
            this.key = key;
            this.chain = chain;
            this.serial = serial;
        }

        boolean tryRetain() {
            for (int seen = references.get(); seen > 0; seen = references.get()) {
                if (references.compareAndSet(seen, seen + 1)) {
                    return true;
                }
            }
            return false;
        }

        /** Far cheaper than an object's first identity hash. */
        @Override
        public int hashCode() {
            return Long.hashCode(serial);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return this == other;
        }
    }

    /** Returns the id of {@code key}, which the caller must {@link #release}. */
    Object acquire(Object key) {
        return isOwnId(key) ? key : intern(key);
    }

    private static boolean isOwnId(Object key) {
        return key instanceof String
                || key instanceof Integer
                || key instanceof Long
                || key instanceof UUID
                || key instanceof Enum<?>
                || key instanceof Short
                || key instanceof Byte
                || key instanceof Character
                || key instanceof Boolean
                || key instanceof Double
                || key instanceof Float;
    }

    private static void checkKey(Object key) {
        requireNonNull(key, "key is null. Give one, or submit to the pool itself for a task that needs no order.");
        if (key.getClass().isArray()) {
            throw new IllegalArgumentException("key is a " + key.getClass().getSimpleName() + ", but must not be an"
                    + " array: equal arrays would count as different keys. Give an immutable copy of its contents, such"
                    + " as HexFormat.of().formatHex(bytes) for a byte[], or List.of(strings) for a String[].");
        }
    }

    static Object keyOf(Object id) {
        return id instanceof Id counted ? counted.key : id;
    }

    private Id intern(Object key) {
        checkKey(key);
        StackSpace.check();
        Integer hash = key.hashCode();
        long comparedUpTo = 0;
        while (true) { // Another thread may add an equal key during a walk, so this repeats until no id is new.
            Id newest;
            synchronized (this) {
                Chain chain = chains.get(hash);
                newest = chain == null ? null : chain.newest;
                if (newest == null || newest.serial <= comparedUpTo) {
                    return link(new Id(key, chain == null ? new Chain(hash) : chain, ++lastSerial));
                }
            }
            for (Id id = newest; id != null && id.serial > comparedUpTo; id = id.older) {
                if ((key == id.key || (id.references.get() > 0 && key.equals(id.key))) && id.tryRetain()) {
                    return id;
                }
            }
            comparedUpTo = newest.serial;
        }
    }

    /** Adds a reference to an id that has one already. */
    static void retain(Object id) {
        if (id instanceof Id counted) {
            counted.references.incrementAndGet();
        }
    }

    /** Never throws. */
    void release(Object id) {
        if (id instanceof Id counted && counted.references.decrementAndGet() == 0) {
            unlink(counted);
        }
    }

    private Id link(Id id) {
        Id older = id.chain.newest;
        if (older == null) {
            chains.put(id.chain.hash, id.chain);
        } else {
            older.newer = id;
            id.older = older;
        }
        id.chain.newest = id;
        return id;
    }

    private synchronized void unlink(Id id) {
        Id older = id.older;
        Id newer = id.newer;
        id.newer = null;
        if (older != null) {
            older.newer = newer;
        }
        if (newer != null) {
            newer.older = older;
        } else {
            id.chain.newest = older;
        }
        if (id.chain.newest == null) {
            chains.remove(id.chain.hash);
        }
    }
}

package dev.sluice.internal.keyed;

import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Gives equal keys one token, which is compared without calling users' code. So a key's {@code hashCode} and {@code
 * equals} run only on the thread that passed it in, with no lock held. A key whose methods are the JDK's own, and that
 * cannot change, is its own token.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>Of the tokens whose count is above zero, no two have equal keys. A count that has reached zero stays there.
 *   <li>Tokens with one hash form a chain, in falling order of serial number. It changes only under this object's
 *       monitor, and a token that leaves keeps its link to the older ones, so a chain can be walked without it.
 * </ol>
 */
final class KeyInterner {

    private final ShrinkingMap<Integer, Chain> chains = new ShrinkingMap<>();
    private long lastSerial;

    private static final class Chain {
        /** Boxed once, so that dropping the chain allocates nothing. */
        final Integer hash;

        @Nullable
        Token newest;

        Chain(Integer hash) {
            this.hash = hash;
        }
    }

    private static final class Token {
        final Object key;
        final Chain chain;
        final long serial;
        final AtomicInteger references = new AtomicInteger(1);
        volatile @Nullable Token older;

        @Nullable
        Token newer;

        Token(Object key, Chain chain, long serial) {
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

    static boolean isOwnToken(Object key) {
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

    static Object keyOf(Object token) {
        return token instanceof Token counted ? counted.key : token;
    }

    /** The token of a key that is not its own. The caller must {@link #release} it. */
    Object acquire(Object key) {
        Integer hash = key.hashCode();
        long comparedUpTo = 0;
        while (true) {
            Token newest;
            synchronized (this) {
                Chain chain = chains.get(hash);
                newest = chain == null ? null : chain.newest;
                // Looks again after each walk: another thread may have added an equal key meanwhile.
                if (newest == null || newest.serial <= comparedUpTo) {
                    return add(new Token(key, chain == null ? new Chain(hash) : chain, ++lastSerial));
                }
            }
            for (Token token = newest; token != null && token.serial > comparedUpTo; token = token.older) {
                if ((key == token.key || (token.references.get() > 0 && key.equals(token.key))) && token.tryRetain()) {
                    return token;
                }
            }
            comparedUpTo = newest.serial;
        }
    }

    private Token add(Token token) {
        Token older = token.chain.newest;
        if (older == null) {
            chains.put(token.chain.hash, token.chain);
        } else {
            older.newer = token;
            token.older = older;
        }
        token.chain.newest = token;
        return token;
    }

    /** Adds a reference to a token that the caller holds. */
    static void retain(Object token) {
        if (token instanceof Token counted) {
            counted.references.incrementAndGet();
        }
    }

    /** Never throws. */
    void release(Object token) {
        if (token instanceof Token counted && counted.references.decrementAndGet() == 0) {
            unlink(counted);
        }
    }

    private synchronized void unlink(Token token) {
        Token older = token.older;
        Token newer = token.newer;
        token.newer = null;
        if (older != null) {
            older.newer = newer;
        }
        if (newer != null) {
            newer.older = older;
        } else {
            token.chain.newest = older;
        }
        if (token.chain.newest == null) {
            chains.remove(token.chain.hash);
        }
    }
}

package dev.sluice.internal.util;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A doubly linked list whose elements hold the links themselves. So no change allocates, and any element is removed in
 * constant time. It needs a lock, except for {@link #first}.
 */
public final class IntrusiveList<N extends IntrusiveList.Node<N>> {

    /** An element, which is in at most one list. */
    public abstract static class Node<N extends Node<N>> {
        @Nullable
        N previous;

        @Nullable
        N next;
    }

    private volatile @Nullable N first;
    private @Nullable N last;

    public @Nullable N first() {
        return first;
    }

    public @Nullable N last() {
        return last;
    }

    public boolean isEmpty() {
        return first == null;
    }

    public void add(N node) {
        node.previous = last;
        if (last == null) {
            first = node;
        } else {
            last.next = node;
        }
        last = node;
    }

    /** Returns false if {@code node} is in no list. */
    public boolean remove(N node) {
        if (node.previous != null) {
            node.previous.next = node.next;
        } else if (node == first) {
            first = node.next;
        } else {
            return false;
        }
        if (node.next == null) {
            last = node.previous;
        } else {
            node.next.previous = node.previous;
        }
        node.previous = null; // Or a dead node in the old generation would keep its neighbours alive.
        node.next = null;
        return true;
    }

    public void forEach(Consumer<N> action) {
        for (N node = first; node != null; node = node.next) {
            action.accept(node);
        }
    }
}

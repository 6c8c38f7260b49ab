package dev.sluice.internal.queue;

import org.jspecify.annotations.Nullable;

/**
 * A min-heap whose elements hold the links themselves, so that no change allocates. Adding takes constant time, and removing
 * any element takes amortized logarithmic time. Equal ranks leave in the order that they came. Ranks are compared by their
 * difference, like readings of a clock, and so may overflow. It needs a lock.
 */
public final class PairingHeap<T> {

    /** The place of one item, which is in at most one heap. */
    public static class Node<T> {
        private final T item;
        private long rank;
        private long serial;
        private @Nullable PairingHeap<T> heap;
        private @Nullable Node<T> firstChild;
        private @Nullable Node<T> next;

        /** The sibling before this one, or else its parent. */
        private @Nullable Node<T> previous;

        public Node(T item) {
            this.item = item;
        }

        public final boolean isIn(@Nullable PairingHeap<T> candidate) {
            return heap == candidate;
        }

        /** Takes this out of its heap, if it is in one. */
        public final void leave() {
            if (heap != null) {
                heap.remove(this);
            }
        }
    }

    private @Nullable Node<T> root;

    /** The last of a run of nodes that came in order. Those form a chain, and so leave in constant time. */
    private @Nullable Node<T> tail;

    private long lastSerial;

    public @Nullable T first() {
        return root == null ? null : root.item;
    }

    /** Moves {@code node} here from wherever it is. */
    public void put(Node<T> node, long rank) {
        node.leave();
        node.rank = rank;
        node.serial = ++lastSerial;
        node.heap = this;
        if (tail != null && rank - tail.rank >= 0) {
            adopt(tail, node);
            tail = node;
        } else {
            root = meld(root, node);
            tail = tail == null ? node : tail;
        }
    }

    private void remove(Node<T> node) {
        tail = node == tail ? null : tail;
        Node<T> previous = node.previous;
        if (previous == null) {
            root = null;
        } else if (previous.firstChild == node) {
            previous.firstChild = node.next;
        } else {
            previous.next = node.next;
        }
        if (node.next != null) {
            node.next.previous = previous;
        }
        Node<T> children = meldSiblings(node.firstChild);
        if (children != null) {
            root = meld(root, children);
        }
        node.heap = null;
        node.firstChild = null;
        node.next = null;
        node.previous = null;
    }

    /** Melds pairs from left to right, and then those from right to left. That order is what keeps the tree shallow. */
    private static <T> @Nullable Node<T> meldSiblings(@Nullable Node<T> first) {
        Node<T> pairs = null; // A stack, linked by next.
        for (Node<T> left = first; left != null; ) {
            Node<T> right = left.next;
            Node<T> rest = right == null ? null : right.next;
            Node<T> pair = meld(right, left);
            pair.next = pairs;
            pairs = pair;
            left = rest;
        }
        Node<T> all = null;
        while (pairs != null) {
            Node<T> rest = pairs.next;
            all = meld(all, pairs);
            pairs = rest;
        }
        return all;
    }

    /** Joins two trees, and overwrites the sibling links of their roots. */
    private static <T> Node<T> meld(@Nullable Node<T> one, Node<T> other) {
        Node<T> parent = other;
        if (one != null) {
            parent = one.rank == other.rank
                    ? (one.serial < other.serial ? one : other)
                    : (one.rank - other.rank < 0 ? one : other);
            adopt(parent, parent == one ? other : one);
        }
        parent.previous = null;
        parent.next = null;
        return parent;
    }

    private static <T> void adopt(Node<T> parent, Node<T> child) {
        child.previous = parent;
        child.next = parent.firstChild;
        if (child.next != null) {
            child.next.previous = child;
        }
        parent.firstChild = child;
    }
}

package dev.sluice.internal.keyed;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Key queues in the order that they were added. They hold the links themselves, so no change allocates. */
final class KeyQueueList {

    /** Volatile, since {@link #isEmpty} is called without the lock. */
    private volatile @Nullable KeyQueue first;

    private @Nullable KeyQueue last;

    boolean isEmpty() {
        return first == null;
    }

    @Nullable
    KeyQueue first() {
        return first;
    }

    void add(KeyQueue queue) {
        queue.list = this;
        queue.previous = last;
        if (last == null) {
            first = queue;
        } else {
            last.next = queue;
        }
        last = queue;
    }

    void remove(KeyQueue queue) {
        if (queue.previous == null) {
            first = queue.next;
        } else {
            queue.previous.next = queue.next;
        }
        if (queue.next == null) {
            last = queue.previous;
        } else {
            queue.next.previous = queue.previous;
        }
        queue.list = null;
        queue.previous = null;
        queue.next = null;
    }

    void forEach(Consumer<KeyQueue> action) {
        for (KeyQueue queue = first; queue != null; queue = queue.next) {
            action.accept(queue);
        }
    }
}

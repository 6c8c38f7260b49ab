package dev.sluice.internal.keyed;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Mailboxes in the order that they were added, linked through their own fields so that no change allocates. */
final class KeyQueueList {

    /** Volatile, since {@link #isEmpty} is asked without the {@link KeyScheduler}'s lock. */
    private volatile @Nullable KeyQueue first;

    private @Nullable KeyQueue last;

    boolean isEmpty() {
        return first == null;
    }

    @Nullable
    KeyQueue first() {
        return first;
    }

    void add(KeyQueue keyQueue) {
        keyQueue.list = this;
        keyQueue.before = last;
        if (last == null) {
            first = keyQueue;
        } else {
            last.after = keyQueue;
        }
        last = keyQueue;
    }

    void remove(KeyQueue keyQueue) {
        if (keyQueue.before == null) {
            first = keyQueue.after;
        } else {
            keyQueue.before.after = keyQueue.after;
        }
        if (keyQueue.after == null) {
            last = keyQueue.before;
        } else {
            keyQueue.after.before = keyQueue.before;
        }
        keyQueue.list = null;
        keyQueue.before = null;
        keyQueue.after = null;
    }

    void forEach(Consumer<KeyQueue> action) {
        for (KeyQueue keyQueue = first; keyQueue != null; keyQueue = keyQueue.after) {
            action.accept(keyQueue);
        }
    }
}

package dev.sluice.internal.keyed;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.queue.VirtualTime;

/** Which of the keys that could start a task goes first. It is called under the lock of {@link KeyQueues}, and never throws. */
abstract class KeyOrder {

    /** The lowest rank goes first. It is asked when a key becomes ready, and when one of its tasks has started or ended. */
    abstract long rank(KeyQueue queue);

    /** Whether {@link #onEnd} needs each task's own time. */
    boolean timesTasks() {
        return false;
    }

    void onAdded(KeyQueue queue, KeyedTask task) {}

    /** @param inTurn false for a task that was started in the incoming queue */
    void onStart(KeyQueue queue, KeyedTask task, boolean inTurn) {}

    void onEnd(KeyQueue queue, KeyedTask task, long nanos, int activeKeys) {}

    /** Whether a key has used more than its share, and so must be remembered even if it has no task. */
    boolean hasUsedMore(KeyQueue queue) {
        return false;
    }

    /** The key that has used the least time. */
    static final class ByTime extends KeyOrder {
        private final VirtualTime time = new VirtualTime();

        @Override
        long rank(KeyQueue queue) {
            return time.rank(queue.account);
        }

        @Override
        boolean timesTasks() {
            return true;
        }

        @Override
        void onStart(KeyQueue queue, KeyedTask task, boolean inTurn) {
            task.orderNote = time.start(queue.account, inTurn);
        }

        @Override
        void onEnd(KeyQueue queue, KeyedTask task, long nanos, int activeKeys) {
            time.end(queue.account, task.orderNote, nanos, Math.max(1, activeKeys));
        }

        @Override
        boolean hasUsedMore(KeyQueue queue) {
            return time.hasUsedMore(queue.account);
        }
    }

    /**
     * The key whose next task was accepted first. A first retry stands for an old task, and goes before all others. A later one
     * does not, or keys that keep failing could take every thread.
     */
    static final class OldestFirst extends KeyOrder {
        private static final long BEFORE_ALL = Long.MAX_VALUE / 2;

        private long added;

        @Override
        long rank(KeyQueue queue) {
            return requireNonNull(queue.firstWaiting()).orderNote;
        }

        @Override
        void onAdded(KeyQueue queue, KeyedTask task) {
            task.orderNote = added++ - (task.isRetry && !queue.lastWasRetry ? BEFORE_ALL : 0);
        }

        @Override
        void onStart(KeyQueue queue, KeyedTask task, boolean inTurn) {
            queue.lastWasRetry = task.isRetry;
        }
    }
}

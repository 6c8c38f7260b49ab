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

    void onAdded(KeyedTask task) {}

    /** @param inTurn false for a task that was started in the incoming queue */
    void onStart(KeyQueue queue, KeyedTask task, boolean inTurn) {}

    void onEnd(KeyQueue queue, KeyedTask task, long nanos, int activeKeys) {}

    /** Whether a key has used more than its share, and so must be remembered even if it has no task. */
    boolean isAhead(KeyQueue queue) {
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
        boolean isAhead(KeyQueue queue) {
            return time.isAhead(queue.account);
        }
    }

    /** The key whose next task was accepted first. A retry stands for an old task, and goes ahead of all others. */
    static final class OldestFirst extends KeyOrder {
        private static final long AHEAD_OF_ALL = Long.MAX_VALUE / 2;

        private long added;

        @Override
        long rank(KeyQueue queue) {
            return requireNonNull(queue.firstWaiting()).orderNote;
        }

        @Override
        void onAdded(KeyedTask task) {
            task.orderNote = added++ - (task.isRetry ? AHEAD_OF_ALL : 0);
        }
    }
}

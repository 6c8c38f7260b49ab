package dev.sluice.stress;

import dev.sluice.SluiceQueue;
import java.util.Comparator;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.SynchronousQueue;

/** The queues that a pool can be tried on. */
public enum QueueKind {
    SLUICE,
    ARRAY,
    LINKED,
    DEQUE,
    TRANSFER,
    PRIORITY,
    SYNCHRONOUS,
    /** Takes only plain, undecorated jobs, since the pool's wrappers are not {@code Delayed}. */
    DELAY;

    /** A new queue, with this capacity if its kind has one. */
    @SuppressWarnings({"unchecked", "rawtypes"}) // A DelayQueue is not declared to hold Runnables.
    public BlockingQueue<Runnable> create(int capacity) {
        int bound = Math.max(1, capacity);
        return switch (this) {
            case SLUICE -> new SluiceQueue<>(capacity);
            case ARRAY -> new ArrayBlockingQueue<>(Math.min(bound, 4096));
            case LINKED -> new LinkedBlockingQueue<>(bound);
            case DEQUE -> new LinkedBlockingDeque<>(bound);
            case TRANSFER -> new LinkedTransferQueue<>();
            case PRIORITY -> new PriorityBlockingQueue<>(1, Comparator.comparingInt(System::identityHashCode));
            case SYNCHRONOUS -> new SynchronousQueue<>();
            case DELAY -> (BlockingQueue) new DelayQueue();
        };
    }
}

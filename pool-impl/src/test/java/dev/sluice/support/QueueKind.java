package dev.sluice.support;

import dev.sluice.Internals;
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
import java.util.function.IntFunction;

/** The queues that take any {@code Runnable}. A {@link DelayQueue} does not, and has tests of its own. */
public enum QueueKind {
    SLUICE(SluiceQueue::new),
    ARRAY(ArrayBlockingQueue::new),
    LINKED(LinkedBlockingQueue::new),
    DEQUE(LinkedBlockingDeque::new),
    TRANSFER(capacity -> new LinkedTransferQueue<>()),
    PRIORITY(capacity -> new PriorityBlockingQueue<>(1, Comparator.comparingInt(task -> 0))),
    SYNCHRONOUS(capacity -> new SynchronousQueue<>()),
    SLUICE_HAND_OFF(capacity -> new SluiceQueue<>(0));

    @SuppressWarnings("ImmutableEnumChecker") // The factories hold no state.
    private final IntFunction<BlockingQueue<Runnable>> factory;

    QueueKind(IntFunction<BlockingQueue<Runnable>> factory) {
        this.factory = factory;
    }

    /** A new queue, with this capacity if the kind takes one. */
    public BlockingQueue<Runnable> create(int capacity) {
        return factory.apply(capacity);
    }

    /** For a pool on a manual clock. A pool that is given a {@link SluiceQueue} reads that queue's clock. */
    public BlockingQueue<Runnable> create(int capacity, ClockProbe clock) {
        return switch (this) {
            case SLUICE -> Internals.queue(capacity, 4, clock);
            case SLUICE_HAND_OFF -> Internals.queue(0, 4, clock);
            default -> create(capacity);
        };
    }

    public static QueueKind[] bounded() {
        return new QueueKind[] {SLUICE, ARRAY, LINKED, DEQUE};
    }

    public static QueueKind[] buffering() {
        return new QueueKind[] {SLUICE, ARRAY, LINKED, DEQUE, TRANSFER, PRIORITY};
    }
}

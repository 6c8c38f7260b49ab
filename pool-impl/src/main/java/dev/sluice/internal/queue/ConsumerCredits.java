package dev.sluice.internal.queue;

import dev.sluice.internal.util.StripedCounters;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Knows whether an element would have a consumer of its own, even one that is not yet waiting for it.
 *
 * <p>A consumer takes a <em>turn</em> whenever it becomes free for one element, and gives its last turn up when it
 * leaves. Each element that goes out uses one turn, or is removed. So
 *
 * <pre>  elements - free consumers = tail position - (turns + removed - given up)</pre>
 *
 * <p>A consumer that has taken an element but not yet said so changes neither side, which makes this exact where a
 * count of idle threads is not. Every term only grows, so an old sum of turns is safe for saying yes.
 */
public final class ConsumerCredits {

    private final SegmentedQueue<?> slots;
    private final StripedCounters turns = new StripedCounters(1);
    private final AtomicLong givenUp = new AtomicLong();
    private final LongSupplier workersTurns;
    private volatile long lastSum;

    ConsumerCredits(SegmentedQueue<?> slots, LongSupplier workersTurns) {
        this.slots = slots;
        this.workersTurns = workersTurns;
    }

    public void add() {
        turns.ofCurrentThread().add(0, 1);
        if (slots.capacity() == 0) {
            VarHandle.fullFence(); // The turn is all that a producer waits for, and the add may be opaque.
        }
    }

    public void revoke() {
        givenUp.incrementAndGet();
    }

    /** Whether an element at {@code position} would leave at most {@code waiting} elements without a consumer. */
    public boolean admits(long position, int waiting) {
        long needed = position + givenUp.get() - waiting;
        if (needed < lastSum) {
            return true;
        }
        long sum = sum();
        if (sum != lastSum) {
            lastSum = sum;
        }
        return needed < sum;
    }

    /** Elements less free consumers: at most what that was when this returned. */
    public long backlogAtLeast() {
        return slots.tailPosition() + givenUp.get() - sum();
    }

    /** Elements less free consumers: at least what that was when this was called. */
    public long backlogAtMost() {
        long sum = sum();
        return slots.tailPosition() + givenUp.get() - sum;
    }

    private long sum() {
        return slots.removed() + turns.sum(0) + workersTurns.getAsLong();
    }
}

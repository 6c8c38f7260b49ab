package dev.sluice.internal.queue;

import dev.sluice.internal.util.StripedCounters;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Tells whether an element would have a consumer of its own, even one that is not yet waiting for it.
 *
 * <p>A consumer adds a <em>credit</em> each time that it becomes free for one element, and revokes its last credit when
 * it leaves. Each element that leaves the queue either uses one credit or is removed. So
 *
 * <pre>  elements - free consumers = tail position - (credits + removed - revoked)</pre>
 *
 * <p>A consumer that has taken an element changes neither side, even before it has recorded that. So this is exact,
 * where a count of idle threads is not. Every term only grows, so an old sum of credits is safe for saying yes.
 */
public final class ConsumerCredits {

    private final SegmentedQueue<?> slots;
    private final StripedCounters credits = new StripedCounters(1);
    private final AtomicLong revoked = new AtomicLong();
    private final LongSupplier workersCredits;
    private volatile long lastSum;

    ConsumerCredits(SegmentedQueue<?> slots, LongSupplier workersCredits) {
        this.slots = slots;
        this.workersCredits = workersCredits;
    }

    public void add() {
        credits.ofCurrentThread().add(0, 1);
        if (slots.capacity() == 0) { // With any capacity, producers wait for a slot, which a CAS frees.
            VarHandle.fullFence(); // The add may be opaque, and must come before the signal to a waiting producer.
        }
    }

    public void revoke() {
        revoked.incrementAndGet();
    }

    /** Whether an element at {@code position} would leave at most {@code waiting} elements without a consumer. */
    public boolean admits(long position, int waiting) {
        long needed = position + revoked.get() - waiting;
        if (needed < lastSum) {
            return true;
        }
        long sum = sum();
        if (sum != lastSum) {
            lastSum = sum;
        }
        return needed < sum;
    }

    /** A lower bound on elements less free consumers, as that is when this returns. */
    public long minBacklog() {
        return slots.chain.tailPosition() + revoked.get() - sum();
    }

    /** An upper bound on elements less free consumers, as that was when this was called. */
    public long maxBacklog() {
        long sum = sum();
        return slots.chain.tailPosition() + revoked.get() - sum;
    }

    private long sum() {
        return slots.holes.everMade() + credits.sum(0) + workersCredits.getAsLong();
    }
}

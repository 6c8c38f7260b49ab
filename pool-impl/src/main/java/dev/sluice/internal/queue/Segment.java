package dev.sluice.internal.queue;

import dev.sluice.internal.util.Handles;
import dev.sluice.internal.util.Timestamps;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** A run of slots, each used once. {@link SegmentedQueue} states the invariants. */
final class Segment {

    static final Object TAKEN = new Object();
    static final Object HOLE = new Object();

    private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Object[].class);
    private static final VarHandle NEXT = Handles.field(MethodHandles.lookup(), "next", Segment.class);
    private static final VarHandle TIMES = Handles.field(MethodHandles.lookup(), "enqueueTimes", long[].class);

    private static final int PREFETCH_BATCH = 16;

    final SegmentChain chain;

    /** The position of the first slot, counted from the queue's first ever. */
    final long base;

    private final @Nullable Object[] slots;

    /** Points to this segment itself once it is out of the queue, so that a dead segment keeps no other alive. */
    volatile @Nullable Segment next;

    /** For unlinking, under the lock of {@link Holes}. Cleared when this becomes the head, and then never read. */
    @Nullable
    Segment previous;

    /** How many slots have become holes. Guarded by the lock of {@link Holes}. */
    int holes;

    private volatile long @Nullable [] enqueueTimes;

    Segment(SegmentChain chain, @Nullable Segment previous, int length) {
        this.chain = chain;
        this.previous = previous;
        this.base = previous == null ? 0 : previous.end();
        this.slots = new Object[length];
    }

    int length() {
        return slots.length;
    }

    long end() {
        return base + slots.length;
    }

    /** The index of {@code position}: 0 if that lies before this segment, and the length if it lies after. */
    int indexOf(long position) {
        return (int) Math.max(0, Math.min(position - base, slots.length));
    }

    @Nullable
    Object getVolatile(int index) {
        return SLOT.getVolatile(slots, index);
    }

    /** The index of the first null slot at or after {@code from}, or the length if there is none. */
    int firstEmptyFrom(int from) {
        int index = from;
        while (index < slots.length && getVolatile(index) != null) {
            index++;
        }
        return index;
    }

    boolean compareAndSet(int index, @Nullable Object expected, Object value) {
        return SLOT.compareAndSet(slots, index, expected, value);
    }

    void setOpaque(int index, Object value) {
        SLOT.setOpaque(slots, index, value);
    }

    void setVolatile(int index, Object value) {
        SLOT.setVolatile(slots, index, value);
    }

    /**
     * Once in each batch of slots, fetches the cache lines of the next batch's elements. The misses then overlap, where
     * the consumer would otherwise wait for each in turn.
     */
    void prefetchAfter(int index) {
        if (index % PREFETCH_BATCH == 0) {
            for (int next = index + 1; next <= index + PREFETCH_BATCH && next < slots.length; next++) {
                if (slots[next]
                        instanceof IndexedElement element) { // A racy read: a stale element only wastes a fetch.
                    element.prefetch();
                }
            }
        }
    }

    /** Appends a segment unless there is one already. */
    void extend(int length) {
        if (next == null) {
            NEXT.compareAndSet(this, null, new Segment(chain, this, length));
        }
    }

    /**
     * Records an enqueue time, to be published by the CAS that fills the slot. A producer that loses that CAS may
     * overwrite the winner's time with its own, which is as good: both arrived at once.
     */
    void setEnqueueTime(int index, long time) {
        long[] times = enqueueTimes;
        if (times == null) {
            TIMES.compareAndSet(this, null, new long[slots.length]);
            setEnqueueTime(index, time);
        } else {
            times[index] = time;
        }
    }

    long enqueueTime(int index) {
        long[] times = enqueueTimes;
        return times == null ? Timestamps.UNKNOWN : times[index];
    }
}

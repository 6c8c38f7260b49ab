package dev.sluice.internal.time;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Alarms in exact order of time, added and removed in constant time. It is not thread-safe.
 *
 * <p>Read a time as a number in base 64. An alarm sits at the level of the highest digit in which its time differs from
 * {@link #reached}, in the slot for its own digit there. So the lowest slot of the lowest level has the next alarm.
 * When that is due, {@code reached} moves up to it, and the rest of the slot cascades to lower levels. Most alarms are
 * cancelled before that, and are never sorted at all.
 *
 * <p>A call that runs out of memory loses no alarm, and can be made again.
 */
final class TimerWheel {

    private static final int DIGIT_BITS = 6;
    private static final int DIGITS = 1 << DIGIT_BITS;
    private static final int LEVELS = Long.SIZE / DIGIT_BITS + 1;

    /** Alarms in the order added. A slot that is occupied has a chunk, and no chunk is empty. */
    private static final class Slot {
        final int index;
        private @Nullable Chunk first;
        private @Nullable Chunk last;

        /** No alarm here is earlier. It is not raised when one is removed, which at worst costs an early scan. */
        long earliest;

        Slot(int index) {
            this.index = index;
        }

        void add(Alarm alarm) {
            Chunk chunk = last;
            if (chunk == null || chunk.end == chunk.alarms.length) {
                chunk = extend();
            }
            alarm.moveTo(chunk, chunk.end);
            chunk.alarms[chunk.end++] = alarm;
            chunk.size++;
        }

        private Chunk extend() {
            Chunk chunk = new Chunk(this, last);
            if (last == null) {
                first = chunk;
            } else {
                last.next = chunk;
            }
            last = chunk;
            return chunk;
        }

        void unlink(Chunk chunk) {
            if (chunk.previous == null) {
                first = chunk.next;
            } else {
                chunk.previous.next = chunk.next;
            }
            if (chunk.next == null) {
                last = chunk.previous;
            } else {
                chunk.next.previous = chunk.previous;
            }
            chunk.previous = null; // Or a dead chunk in the old generation would keep its neighbours alive.
            chunk.next = null;
        }
    }

    /**
     * Some of a slot's alarms; a removed one leaves a null. The collector copies a long list of alarms slowly, and makes
     * each store into one large, old array expensive.
     */
    private static final class Chunk {
        private static final int MIN_LENGTH = 4;
        private static final int MAX_LENGTH = 32;

        final Slot slot;
        final @Nullable Alarm[] alarms;
        private @Nullable Chunk previous;
        private @Nullable Chunk next;
        int end;
        int size;

        Chunk(Slot slot, @Nullable Chunk previous) {
            this.slot = slot;
            this.previous = previous;
            alarms = new Alarm[previous == null ? MIN_LENGTH : Math.min(2 * previous.end, MAX_LENGTH)];
        }

        Alarm oldest() {
            int index = 0;
            while (alarms[index] == null) {
                index++;
            }
            return requireNonNull(alarms[index]);
        }
    }

    private final @Nullable Slot[] slots = new Slot[LEVELS * DIGITS];

    /** For each level, a bit for each slot that has an alarm. */
    private final long[] occupied = new long[LEVELS];

    private long reached;

    /** The slot whose alarms are cascading to lower levels. It outlasts a call only if that ran out of memory. */
    private @Nullable Slot cascading;

    /** An alarm for a time that has been reached already counts as one for now, in the lowest slot. */
    void add(Alarm alarm) {
        long time = Math.max(alarm.time(), reached);
        int level = (Long.SIZE - 1 - Long.numberOfLeadingZeros((time ^ reached) | 1)) / DIGIT_BITS;
        int digit = (int) (time >>> (level * DIGIT_BITS)) & (DIGITS - 1);
        Slot slot = slot(level * DIGITS + digit);
        boolean wasEmpty = slot.first == null;
        slot.add(alarm); // First, since it allocates.
        if (wasEmpty) {
            slot.earliest = time;
            occupied[level] |= 1L << digit;
        } else if (time < slot.earliest) {
            slot.earliest = time;
        }
    }

    /** Returns false if {@code alarm} was not in the wheel. */
    boolean remove(Alarm alarm) {
        if (!(alarm.bucket() instanceof Chunk chunk)) {
            return false;
        }
        clearCell(chunk, alarm.indexInBucket());
        alarm.moveTo(null, 0);
        return true;
    }

    private void clearCell(Chunk chunk, int index) {
        chunk.alarms[index] = null;
        if (--chunk.size == 0) {
            Slot slot = chunk.slot;
            slot.unlink(chunk);
            if (slot.first == null) {
                occupied[slot.index / DIGITS] &= ~(1L << (slot.index % DIGITS));
            }
        }
    }

    /** A time before which nothing is due; {@code Long.MAX_VALUE} if the wheel is empty. */
    long nextTime() {
        Slot lowest = lowest();
        return cascading != null ? reached : lowest == null ? Long.MAX_VALUE : lowest.earliest;
    }

    /** Removes the earliest alarm, if it is due. Of alarms with one time, the first added comes first. */
    @Nullable
    Alarm pollDue(long now) {
        finishCascade();
        for (Slot slot = lowest(); slot != null && slot.earliest <= now; slot = lowest()) {
            reached = slot.earliest;
            if (slot.index < DIGITS) { // At the lowest level a slot holds a single time.
                Alarm due = requireNonNull(slot.first).oldest();
                due.onDue();
                remove(due);
                return due;
            }
            cascading = slot;
            finishCascade();
        }
        return null;
    }

    private void finishCascade() {
        while (cascading != null && cascading.first != null) {
            Chunk chunk = cascading.first;
            Alarm alarm = chunk.oldest();
            int index = alarm.indexInBucket();
            add(alarm);
            clearCell(chunk, index);
        }
        cascading = null;
    }

    /** Every alarm, in no particular order. */
    List<Alarm> toList() {
        List<Alarm> alarms = new ArrayList<>();
        for (int level = 0; level < LEVELS; level++) {
            for (long digits = occupied[level]; digits != 0; digits &= digits - 1) {
                Slot slot = slot(level * DIGITS + Long.numberOfTrailingZeros(digits));
                for (Chunk chunk = slot.first; chunk != null; chunk = chunk.next) {
                    Arrays.stream(chunk.alarms).filter(Objects::nonNull).forEach(alarms::add);
                }
            }
        }
        return alarms;
    }

    private @Nullable Slot lowest() {
        for (int level = 0; level < LEVELS; level++) {
            if (occupied[level] != 0) {
                return slots[level * DIGITS + Long.numberOfTrailingZeros(occupied[level])];
            }
        }
        return null;
    }

    private Slot slot(int index) {
        Slot slot = slots[index];
        if (slot == null) {
            slot = new Slot(index);
            slots[index] = slot;
        }
        return slot;
    }
}

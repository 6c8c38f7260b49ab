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
 * When that is due, {@code reached} moves up to it, and the rest of the slot drops to lower levels. Most alarms are
 * cancelled before that, and are never sorted at all.
 */
final class Wheel {

    private static final int DIGIT_BITS = 6;
    private static final int DIGITS = 1 << DIGIT_BITS;
    private static final int LEVELS = Long.SIZE / DIGIT_BITS + 1;

    /** Alarms in the order added. An array, since the collector copies long linked lists slowly. */
    static final class Slot {
        private static final int SMALLEST = 4;

        final int index;

        /** A removed alarm leaves a null, until those outnumber the alarms. */
        @Nullable
        Alarm[] alarms = new Alarm[SMALLEST];

        int first;
        int end;
        int size;

        /** No alarm here is earlier. It is not raised when one is removed, which at worst costs an early look. */
        long earliest;

        Slot(int index) {
            this.index = index;
        }

        void add(Alarm alarm) {
            if (end == alarms.length) {
                repack();
            }
            alarm.moveTo(this, end);
            alarms[end++] = alarm;
            size++;
        }

        void remove(Alarm alarm) {
            alarms[alarm.indexInPlace()] = null;
            alarm.moveTo(null, 0);
            if (--size < alarms.length / 8) {
                repack();
            }
        }

        Alarm oldest() {
            while (alarms[first] == null) {
                first++;
            }
            return requireNonNull(alarms[first]);
        }

        private void repack() {
            @Nullable Alarm[] old = alarms;
            alarms = new Alarm[Math.max(SMALLEST, 2 * size)];
            first = 0;
            end = 0;
            size = 0;
            for (Alarm alarm : old) {
                if (alarm != null) {
                    add(alarm);
                }
            }
        }
    }

    private final @Nullable Slot[] slots = new Slot[LEVELS * DIGITS];

    /** For each level, a bit for each slot that has an alarm. */
    private final long[] occupied = new long[LEVELS];

    private long reached;

    /** An alarm for a time that has been reached already counts as one for now, in the lowest slot. */
    void add(Alarm alarm) {
        long time = Math.max(alarm.time(), reached);
        int level = (Long.SIZE - 1 - Long.numberOfLeadingZeros((time ^ reached) | 1)) / DIGIT_BITS;
        int digit = (int) (time >>> (level * DIGIT_BITS)) & (DIGITS - 1);
        Slot slot = slot(level * DIGITS + digit);
        slot.earliest = slot.size == 0 ? time : Math.min(slot.earliest, time);
        slot.add(alarm);
        occupied[level] |= 1L << digit;
    }

    /** Returns false if {@code alarm} was not in the wheel. */
    boolean remove(Alarm alarm) {
        if (!(alarm.place() instanceof Slot slot)) {
            return false;
        }
        slot.remove(alarm);
        if (slot.size == 0) {
            occupied[slot.index / DIGITS] &= ~(1L << (slot.index % DIGITS));
        }
        return true;
    }

    /** A time before which nothing is due; {@code Long.MAX_VALUE} if the wheel is empty. */
    long nextTime() {
        Slot lowest = lowest();
        return lowest == null ? Long.MAX_VALUE : lowest.earliest;
    }

    /** Takes out the earliest alarm, if it is due. Of alarms with one time, the first added comes first. */
    @Nullable
    Alarm pollDue(long now) {
        for (Slot slot = lowest(); slot != null && slot.earliest <= now; slot = lowest()) {
            reached = slot.earliest;
            if (slot.index < DIGITS) { // At the lowest level a slot holds a single time.
                Alarm due = slot.oldest();
                remove(due);
                return due;
            }
            while (slot.size > 0) {
                Alarm alarm = slot.oldest();
                remove(alarm);
                add(alarm);
            }
        }
        return null;
    }

    /** Every alarm, in no particular order. */
    List<Alarm> toList() {
        List<Alarm> alarms = new ArrayList<>();
        for (int level = 0; level < LEVELS; level++) {
            for (long digits = occupied[level]; digits != 0; digits &= digits - 1) {
                Slot slot = slot(level * DIGITS + Long.numberOfTrailingZeros(digits));
                Arrays.stream(slot.alarms).filter(Objects::nonNull).forEach(alarms::add);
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

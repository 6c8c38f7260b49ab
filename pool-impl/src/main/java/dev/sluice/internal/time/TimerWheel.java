package dev.sluice.internal.time;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.util.IntrusiveList;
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
        final IntrusiveList<Chunk> chunks = new IntrusiveList<>();

        /** No alarm here is earlier. It is not raised when one is removed, which at worst costs an early scan. */
        long earliest;

        Slot(int index) {
            this.index = index;
        }

        void add(Alarm alarm) {
            Chunk chunk = chunks.last();
            if (chunk == null || chunk.end == chunk.alarms.length) {
                chunk = new Chunk(this, chunk);
                chunks.add(chunk);
            }
            alarm.moveTo(chunk, chunk.end);
            chunk.alarms[chunk.end++] = alarm;
            chunk.size++;
        }
    }

    /**
     * Some of a slot's alarms; a removed one leaves a null. The collector copies a long list of alarms slowly, and makes
     * each store into one large, old array expensive.
     */
    private static final class Chunk extends IntrusiveList.Node<Chunk> {
        private static final int MIN_LENGTH = 4;
        private static final int MAX_LENGTH = 32;

        final Slot slot;
        final @Nullable Alarm[] alarms;

        int end;
        int size;

        Chunk(Slot slot, @Nullable Chunk previous) {
            this.slot = slot;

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
        boolean wasEmpty = slot.chunks.isEmpty();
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
            slot.chunks.remove(chunk);
            if (slot.chunks.isEmpty()) {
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
                Alarm due = requireNonNull(slot.chunks.first()).oldest();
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
        while (cascading != null && !cascading.chunks.isEmpty()) {
            Chunk chunk = requireNonNull(cascading.chunks.first());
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
                slot(level * DIGITS + Long.numberOfTrailingZeros(digits))
                        .chunks
                        .forEach(chunk -> Arrays.stream(chunk.alarms)
                                .filter(Objects::nonNull)
                                .forEach(alarms::add));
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

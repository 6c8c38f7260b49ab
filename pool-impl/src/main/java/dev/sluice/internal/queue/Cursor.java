package dev.sluice.internal.queue;

import static com.google.common.base.Preconditions.checkState;

import dev.sluice.internal.util.Timestamps;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A weakly consistent walk over a {@link SegmentedQueue}: it sees each element that stays queued, once and in order. */
public final class Cursor<E> implements Iterator<E> {

    private record Found<E>(Segment segment, int index, E element) {}

    private final SegmentChain chain;
    private final Holes holes;
    private final Predicate<Object> shown;
    private @Nullable Found<E> upcoming;
    private @Nullable Found<E> returned;

    Cursor(SegmentChain chain, Holes holes, Predicate<Object> shown, long from) {
        this.shown = shown;
        this.chain = chain;
        this.holes = holes;
        upcoming = find(chain.head(), Math.max(from, chain.headPosition()));
    }

    @Override
    public boolean hasNext() {
        return upcoming != null;
    }

    @Override
    public E next() {
        Found<E> found = upcoming;
        if (found == null) {
            throw new NoSuchElementException();
        }
        returned = found;
        upcoming = find(found.segment, found.segment.base + found.index + 1);
        return found.element;
    }

    /** The enqueue time of the next element, if there is one and it was recorded. */
    public long nextEnqueueTime() {
        Found<E> found = upcoming;
        return found == null ? Timestamps.UNKNOWN : found.segment.enqueueTime(found.index);
    }

    /** The position of the next element; {@code Long.MAX_VALUE} if there is none. */
    public long nextPosition() {
        Found<E> found = upcoming;
        return found == null ? Long.MAX_VALUE : found.segment.base + found.index;
    }

    /** The element that {@link #tryRemove} would remove, if any. */
    public @Nullable E lastReturned() {
        Found<E> found = returned;
        return found == null ? null : found.element;
    }

    /** Removes the element last returned, and returns false if somebody else took it first. */
    public boolean tryRemove() {
        Found<E> found = returned;
        checkState(found != null, "call next() before each remove()");
        returned = null;
        return holes.remove(found.segment, found.index, found.element);
    }

    @SuppressWarnings("unchecked") // Whatever is not a marker was offered as an E.
    private @Nullable Found<E> find(Segment start, long from) {
        long position = from;
        Segment segment = start;
        while (segment != null) {
            for (int index = segment.indexOf(position); index < segment.length(); index++) {
                Object slot = segment.getVolatile(index);
                if (slot == null) {
                    return null;
                }
                if (slot != Segment.TAKEN && slot != Segment.HOLE && shown.test(slot)) {
                    return new Found<>(segment, index, (E) slot);
                }
            }
            position = Math.max(position, segment.end());
            Segment next = segment.next;
            segment = next == segment ? chain.head() : next;
        }
        return null;
    }
}

package dev.sluice.internal.queue;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.util.Handles;
import dev.sluice.internal.util.PaddedLong;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** The linked segments of a {@link SegmentedQueue}, and where its two ends are. That class states the invariants. */
final class SegmentChain {

    private static final int FIRST_SEGMENT = 32;

    private static final VarHandle HEAD = Handles.field(MethodHandles.lookup(), "head", Segment.class);
    private static final VarHandle TAIL = Handles.field(MethodHandles.lookup(), "tail", Segment.class);

    static { // The first call through a handle allocates, which a poll or a removal must not.
        SegmentChain linked = new SegmentChain(1);
        Segment only = linked.head;
        linked.moveHead(only, only);
        linked.moveTail(only, only);
        only.setOpaque(0, Segment.TAKEN);
        only.setVolatile(0, Segment.TAKEN);
        only.compareAndSet(0, only.getVolatile(0), Segment.TAKEN);
    }

    // Positions from which to search for the two ends: invariant 2.
    final PaddedLong headHint = new PaddedLong();
    final PaddedLong tailHint = new PaddedLong();

    final int longestSegment;

    private volatile Segment head;
    private volatile Segment tail;

    SegmentChain(int longestSegment) {
        this.longestSegment = longestSegment;
        head = new Segment(this, null, Math.min(FIRST_SEGMENT, longestSegment));
        tail = head;
    }

    Segment head() {
        return head;
    }

    Segment tail() {
        return tail;
    }

    /** The index in {@code segment} from which to search for the head. */
    int headHintIn(Segment segment) {
        return segment.indexOf(headHint.getVolatile());
    }

    /** The index in {@code segment} from which to search for the tail. */
    int tailHintIn(Segment segment) {
        return segment.indexOf(tailHint.getVolatile());
    }

    /** The index of the first slot that is not TAKEN, or the length if there is none. */
    int headIndexIn(Segment segment) {
        int index = headHintIn(segment);
        while (index < segment.length() && segment.getVolatile(index) == Segment.TAKEN) {
            index++;
        }
        return index;
    }

    /** How many slots are TAKEN. */
    long headPosition() {
        for (Segment segment = head; ; segment = advanceHead(segment)) {
            int index = headIndexIn(segment);
            if (index < segment.length() || segment.next == null) {
                return segment.base + index;
            }
        }
    }

    /** How many slots have been filled. */
    long tailPosition() {
        for (Segment segment = tail; ; segment = advanceTail(segment)) {
            int index = segment.firstEmptyFrom(tailHintIn(segment));
            if (index < segment.length() || segment.next == null) {
                return segment.base + index;
            }
        }
    }

    /** Moves on from a segment whose slots are all filled, appending one if need be. Returns the tail segment. */
    Segment advanceTail(Segment filled) {
        filled.extend(Math.min(2 * filled.length(), longestSegment));
        moveTail(filled, requireNonNull(filled.next)); // Fails if self-linked, by invariant 5.
        return tail;
    }

    /** Moves on from a segment that is all TAKEN and has a successor. Returns the head segment. */
    Segment advanceHead(Segment emptied) {
        Segment next = requireNonNull(emptied.next);
        moveTail(emptied, next); // The producer that appended the successor may not have got this far.
        if (moveHead(emptied, next)) {
            next.previous = null;
            emptied.next = emptied;
        }
        return head;
    }

    private void moveTail(Segment from, Segment to) {
        TAIL.compareAndSet(this, from, to);
    }

    private boolean moveHead(Segment from, Segment to) {
        return HEAD.compareAndSet(this, from, to);
    }
}

package dev.sluice.internal.queue;

import static dev.sluice.internal.queue.Segment.HOLE;
import static dev.sluice.internal.queue.Segment.TAKEN;
import static java.util.Objects.requireNonNull;

import dev.sluice.internal.util.PaddedLong;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.Timestamps;
import dev.sluice.internal.wait.AdaptiveSpinner;
import dev.sluice.internal.wait.ContentionBackoff;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A first-in, first-out queue in linked array segments. It does not block: {@link BlockingSegmentedQueue} adds that.
 *
 * <p>Every slot has a position, is used once, and changes state by one CAS. So a thread that is preempted while it
 * offers or polls holds nobody up.
 *
 * <pre>
 *   null --offer--&gt; element --poll--&gt; TAKEN
 *                      '--remove--&gt; HOLE --sweep--&gt; TAKEN
 * </pre>
 *
 * <p>Invariants, which {@link SegmentChain} and {@link Holes} help to keep:
 *
 * <ol>
 *   <li>In order of position the slots are: TAKEN; then elements and holes; then null. The <em>head</em> is the first
 *       that is not TAKEN, and the <em>tail</em> is the first null. Both only advance.
 *   <li>Each end has a <em>hint</em>, which is never beyond it, but may be stale or move backwards. A hint is written
 *       after the CAS that makes it true. No write moves ahead of a CAS, so an opaque write is enough: a thread that
 *       skips to a hint sees the slots and the link that it skipped.
 *   <li>Holes come and go only under a lock, which readers validate and never take. So {@code head + holes}, the number
 *       of slots that have been freed, can be read exactly. It only grows.
 *   <li>A segment that holds only holes is unlinked if the slot before it is a hole too. A consumer must take the lock
 *       to pass that hole, so it never enters an unlinked segment, and it counts the unlinked holes as it passes.
 *   <li>A segment that has left the queue links to itself. The head and tail segments never do.
 * </ol>
 *
 * <p>Only an offer can throw, for want of memory, and it has then added nothing.
 */
public final class SegmentedQueue<E> {

    /** Segments start small, for queues that stay quiet, and double up to this. */
    public static final int LONGEST_SEGMENT = 1024;

    final SegmentChain chain;
    final Holes holes;

    /** The producers' last reading of {@link Holes#freed}, which spares them the consumers' cache lines. */
    private final PaddedLong freedAsSeen = new PaddedLong();

    private final LongPredicate withinCapacity = this::isWithinCapacity;
    private final AdaptiveSpinner spinner;
    private final ContentionBackoff backoff;

    private volatile int capacity;
    private volatile boolean recordingTimes;

    public SegmentedQueue(int capacity, int longestSegment, Platform platform) {
        this(capacity, longestSegment, new AdaptiveSpinner(platform));
    }

    private SegmentedQueue(int capacity, int longestSegment, AdaptiveSpinner spinner) {
        this.capacity = capacity;
        this.spinner = spinner;
        chain = new SegmentChain(longestSegment);
        holes = new Holes(chain, spinner.platform());
        backoff = new ContentionBackoff(spinner, chain.headHint::getOpaque);
    }

    /** Makes a queue with no bound that shares this one's spinner. */
    public <T> SegmentedQueue<T> newUnbounded() {
        return new SegmentedQueue<>(Integer.MAX_VALUE, chain.longestSegment, spinner);
    }

    /** A pool that is built on this queue adopts this as its own. */
    public AdaptiveSpinner spinner() {
        return spinner;
    }

    // Adding.

    /** Appends {@code element} unless the queue holds its capacity or more. */
    public boolean offer(E element) {
        return offer(element, withinCapacity);
    }

    /** Appends {@code element} if {@code room} admits the position that it would get. It never parks. */
    public boolean offer(E element, LongPredicate room) {
        long now = recordingTimes ? Timestamps.of(spinner.platform().nanoTime()) : Timestamps.UNKNOWN;
        Segment segment = chain.tail();
        int index = chain.tailHintIn(segment);
        while (true) {
            if (index == segment.length()) {
                segment = chain.advanceTail(segment);
                index = chain.tailHintIn(segment);
            } else if (!room.test(segment.base + index)) { // Asked once the slot exists: see Holes.fence.
                return false;
            } else if (fill(segment, index, element, now)) { // Reading the slot first would fetch its line twice.
                chain.tailHint.setOpaque(segment.base + index + 1);
                return true;
            } else {
                if (segment.getVolatile(index) != HOLE) {
                    backoff.pause();
                }
                index = segment.firstEmptyFrom(Math.max(index, chain.tailHintIn(segment)));
            }
        }
    }

    private static boolean fill(Segment segment, int index, Object element, long now) {
        if (element instanceof IndexedElement indexed) {
            indexed.segment = segment;
            indexed.index = (short) index;
        }
        // The slot is checked because a stale hint may lead to an old element, whose time must stay.
        if (now != Timestamps.UNKNOWN && segment.getVolatile(index) == null) {
            segment.setEnqueueTime(index, now);
        }
        return segment.compareAndSet(index, null, element);
    }

    private boolean isWithinCapacity(long position) {
        int limit = capacity;
        if (position - freedAsSeen.getOpaque() < limit) {
            return true;
        }
        // Read after the position. The tail can only have advanced since, so a queue that looks full is full now.
        long freed = holes.freed();
        if (freed != freedAsSeen.getOpaque()) {
            freedAsSeen.setOpaque(freed);
            backoff.awaitBatch(limit - (position - freed), limit);
        }
        return position - freed < limit || limit == Integer.MAX_VALUE;
    }

    /** For a producer that has made room itself, and so should not wait for consumers to free a batch. */
    void rereadFreed() {
        freedAsSeen.setOpaque(holes.freed());
    }

    // Taking.

    /**
     * Takes the oldest element. A worker passes its {@code enqueueTime}, which is set if the time was recorded, and
     * {@linkplain ContentionBackoff#standBy stands by} if it runs into another. Other callers pass null, and never park.
     */
    public @Nullable E poll(@Nullable EnqueueTime enqueueTime) {
        return first(true, enqueueTime);
    }

    public @Nullable E peek() {
        return first(false, null);
    }

    @SuppressWarnings("unchecked") // Whatever is not a marker was offered as an E.
    private @Nullable E first(boolean take, @Nullable EnqueueTime enqueueTime) {
        boolean mayStandBy = enqueueTime != null;
        Segment segment = chain.head();
        int index = chain.headHintIn(segment);
        while (true) {
            if (index == segment.length()) {
                if (segment.next == null) {
                    return null;
                }
                segment = chain.advanceHead(segment);
                index = chain.headHintIn(segment);
                continue;
            }
            Object found = segment.getVolatile(index);
            if (found == TAKEN) {
                index++;
            } else if (found == HOLE) {
                holes.sweep(segment, index);
            } else if (found == null || !take) {
                return (E) found;
            } else if (segment.compareAndSet(index, found, TAKEN)) {
                chain.headHint.setOpaque(segment.base + index + 1);
                if (found instanceof IndexedElement) {
                    segment.prefetchAfter(index);
                }
                if (recordingTimes && enqueueTime != null) {
                    enqueueTime.set(segment.enqueueTime(index));
                }
                return (E) found;
            } else {
                if (mayStandBy) {
                    mayStandBy = false; // Once in a call, so that the call ends.
                    backoff.standBy();
                } else {
                    backoff.pause();
                }
                index = Math.max(index, chain.headHintIn(segment));
            }
        }
    }

    /**
     * Takes what {@link #peek} has returned, with no CAS. All consumers and removers must share one lock, which then
     * stands in for the CAS of invariant 2.
     */
    public void takeFirstLocked(IndexedElement first) {
        Segment segment = requireNonNull(first.segment);
        segment.setOpaque(first.index, TAKEN); // A racing reader that still sees the element is only a moment behind.
        chain.headHint.setOpaque(segment.base + first.index + 1);
        segment.prefetchAfter(first.index);
    }

    /** Takes {@code element} as a poll would, if it is the oldest. */
    public boolean pollIfFirst(E element) {
        Segment segment = chain.head();
        int index = chain.headIndexIn(segment);
        if (index == segment.length() || !segment.compareAndSet(index, element, TAKEN)) {
            return false;
        }
        chain.headHint.setOpaque(segment.base + index + 1);
        return true;
    }

    // Removing.

    /** Removes an element that knows its slot, in constant time. Returns false if it is not in this queue. */
    public boolean remove(IndexedElement element) {
        Segment segment = element.segment;
        int index = element.index;
        return segment != null
                && segment.chain == chain
                && index < segment.length()
                && holes.remove(segment, index, element);
    }

    /** Removes {@code element} if it is the oldest that is {@code shown}. */
    boolean removeIfFirst(E element, Predicate<Object> shown) {
        Cursor<E> cursor = cursor(shown);
        return cursor.hasNext() && cursor.next() == element && cursor.tryRemove();
    }

    /** Searches for this very element, and returns false if it is not here. Unlike a cursor, it allocates nothing. */
    public boolean removeSame(E element) {
        Segment segment = chain.head();
        while (segment != null) {
            for (int index = chain.headHintIn(segment); index < segment.length(); index++) {
                Object slot = segment.getVolatile(index);
                if (slot == null) {
                    return false;
                }
                if (slot == element && holes.remove(segment, index, element)) {
                    return true;
                }
            }
            Segment next = segment.next;
            segment = next == segment ? chain.head() : next;
        }
        return false;
    }

    // Settings and readings.

    public int capacity() {
        return capacity;
    }

    /** Changes the capacity. Elements beyond the new one stay. */
    public void resize(int newCapacity) {
        holes.fence(() -> capacity = newCapacity);
    }

    /** Whether to record each element's enqueue time. */
    public void setRecordingTimes(boolean on) {
        if (recordingTimes != on) {
            recordingTimes = on;
        }
    }

    /** The oldest element's enqueue time, if it was recorded. Call this after a peek, which sweeps the leading holes. */
    public long firstEnqueueTime() {
        Segment segment = chain.head();
        int index = chain.headIndexIn(segment);
        return index == segment.length() || segment.getVolatile(index) == null
                ? Timestamps.UNKNOWN
                : segment.enqueueTime(index);
    }

    /** Whether this is the queue that the element was last offered to, unless it has forgotten its slot. */
    public boolean hasSlotOf(IndexedElement element) {
        Segment segment = element.segment;
        return segment != null && segment.chain == chain;
    }

    /** About how many elements have come after this one, if it is still queued. */
    public long offeredAfter(IndexedElement element) {
        Segment segment = element.segment;
        return segment == null ? 0 : chain.tailHint.getOpaque() - 1 - (segment.base + element.index);
    }

    /** Exact at rest. The tail is read first, so that under load this errs low, and never exceeds the capacity. */
    public long size() {
        return Math.max(0, chain.tailPosition() - holes.freed());
    }

    /** The position that the next element will get. */
    public long tailPosition() {
        return chain.tailPosition();
    }

    public Cursor<E> cursor() {
        return cursor(element -> true);
    }

    /** Skips the elements before {@code position}, a segment at a time. */
    public Cursor<E> cursorFrom(long position) {
        return new Cursor<>(chain, holes, element -> true, position);
    }

    Cursor<E> cursor(Predicate<Object> shown) {
        return new Cursor<>(chain, holes, shown, 0);
    }
}

package dev.sluice.internal.queue;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.util.Handles;
import dev.sluice.internal.util.PaddedLong;
import dev.sluice.internal.util.PaddedLongs;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.Timestamps;
import dev.sluice.internal.wait.ContentionBackoff;
import dev.sluice.internal.wait.ProgressProbe;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.StampedLock;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A first-in, first-out queue in linked array segments, whose calls may give way to others but never wait for them.
 *
 * <p>Every slot has a position, and changes state by one CAS, so a thread that is preempted while it offers or polls
 * holds nobody up:
 *
 * <pre>
 *   null --offer--&gt; element --poll--&gt; TAKEN
 *                      '--remove--&gt; HOLE --sweep--&gt; TAKEN
 * </pre>
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>In order of position the slots are: TAKEN; then elements and holes; then null. The <em>head</em> is the first
 *       that is not TAKEN, the <em>tail</em> the first null. Both only advance.
 *   <li>A hint is never beyond what it hints at, though it may be stale or move backwards. It is written after the CAS
 *       that makes it true, and no write moves ahead of a CAS, so an opaque write is enough: whoever skips to a hint
 *       sees the slots and the link that it skipped.
 *   <li>Holes come and go only under the lock, which readers validate and never take. So {@code head + holes}, the
 *       number of slots that have been freed, can be read exactly. It only grows.
 *   <li>A segment that holds only holes is unlinked if the slot before it is a hole too. A consumer must take the lock
 *       to pass that hole, so it never enters an unlinked segment, and settles the gap as it crosses.
 *   <li>The head and tail segments are never self-linked while they are the head or tail.
 * </ol>
 *
 * <p>Only an offer can throw, for want of memory, and it has then added nothing.
 */
public final class SegmentedQueue<E> {

    /** Segments start small, for queues that stay quiet, and double up to this. */
    public static final int LONGEST_SEGMENT = 1024;

    private static final int FIRST_SEGMENT = 32;

    static final Object TAKEN = new Object();
    static final Object HOLE = new Object();

    private static final VarHandle HEAD = Handles.field(MethodHandles.lookup(), "head", Segment.class);
    private static final VarHandle TAIL = Handles.field(MethodHandles.lookup(), "tail", Segment.class);

    /** Nanoseconds, for a thread that has the head to itself. */
    private static final int TIME_PER_POLL = 20;

    private static final int POSITION = 0;
    private static final int FREED = 1;

    private final PaddedLong consumerHints = new PaddedLong();
    private final PaddedLongs producerHints = new PaddedLongs(2);
    private final StampedLock holeLock = new StampedLock();
    private final LongPredicate withinCapacity = this::isWithinCapacity;

    @SuppressWarnings("UnnecessaryLambda") // Made once, so that a reading allocates nothing.
    private final LongSupplier readRemoved = () -> this.holesEverMade;

    @SuppressWarnings("UnnecessaryLambda")
    private final LongSupplier readFreed = () -> headPosition() + this.holes;

    private final Platform platform;
    private final int longestSegment;
    final ContentionBackoff producing;
    final ContentionBackoff consuming;

    private volatile Segment head;
    private volatile Segment tail;
    private volatile int capacity;
    private volatile boolean stamping;

    /** Holes between head and tail, unlinked ones included. */
    private long holes;

    private long holesEverMade;

    static { // The first call through a handle allocates, which a poll or a removal must not.
        SegmentedQueue<Object> linked = new SegmentedQueue<>(1, 1, Platform.system());
        Segment only = linked.head;
        linked.moveHead(only, only);
        linked.moveTail(only, only);
        only.setOpaque(0, TAKEN);
        only.setVolatile(0, TAKEN);
        only.compareAndSet(0, only.getVolatile(0), TAKEN);
    }

    public SegmentedQueue(int capacity, int longestSegment, Platform platform) {
        this.capacity = capacity;
        this.longestSegment = longestSegment;
        this.platform = platform;
        head = new Segment(this, null, Math.min(FIRST_SEGMENT, longestSegment));
        tail = head;
        LongSupplier offered = () -> producerHints.getOpaque(POSITION);
        LongSupplier polled = () -> consumerHints.getOpaque();
        LongSupplier waiting = () -> offered.getAsLong() - polled.getAsLong();
        producing = new ContentionBackoff(platform, new ProgressProbe(offered, () -> capacity() - waiting.getAsLong()));
        consuming = new ContentionBackoff(platform, new ProgressProbe(polled, waiting));
    }

    /** Another queue, with no bound, that is otherwise set up like this one. */
    public <T> SegmentedQueue<T> newUnbounded() {
        SegmentedQueue<T> other = new SegmentedQueue<>(Integer.MAX_VALUE, longestSegment, platform);
        other.producing.pauseAs(producing);
        other.consuming.pauseAs(consuming);
        return other;
    }

    /** Appends {@code element} unless the queue holds its capacity or more. */
    public boolean offer(E element) {
        return offer(element, withinCapacity);
    }

    /** Appends {@code element} if {@code room} admits the position that it would get. */
    public boolean offer(E element, LongPredicate room) {
        long now = stamping ? Timestamps.of(platform.nanoTime()) : Timestamps.UNKNOWN;
        int collisions = 0;
        Segment segment = tail;
        int index = segment.indexOf(producerHints.getVolatile(POSITION));
        while (true) {
            if (index == segment.length()) {
                segment = advanceTail(segment);
                index = segment.indexOf(producerHints.getVolatile(POSITION));
            } else if (!room.test(segment.base + index)) { // Asked after the position is known: see fence().
                return false;
            } else if (fill(segment, index, element, now)) { // Not read first, which would fetch its line twice.
                producerHints.setOpaque(POSITION, segment.base + index + 1);
                return true;
            } else {
                if (segment.getVolatile(index) != HOLE) {
                    producing.afterCollision(++collisions == 1);
                }
                index = segment.firstEmptyFrom(Math.max(index, segment.indexOf(producerHints.getVolatile(POSITION))));
            }
        }
    }

    private static boolean fill(Segment segment, int index, Object element, long now) {
        if (element instanceof IndexedElement ticket) {
            ticket.segment = segment;
            ticket.index = (short) index;
        }
        if (now != Timestamps.UNKNOWN && segment.getVolatile(index) == null) { // The hint may be long out of date.
            segment.stamp(index, now);
        }
        return segment.compareAndSet(index, null, element);
    }

    /** Takes the oldest element, and tells {@code arrival} when it came if that was noted. */
    public @Nullable E poll(@Nullable EnqueueTime enqueueTime) {
        return first(true, enqueueTime);
    }

    public @Nullable E peek() {
        return first(false, null);
    }

    @SuppressWarnings("unchecked") // Whatever is not a marker was offered as an E.
    private @Nullable E first(boolean take, @Nullable EnqueueTime enqueueTime) {
        int collisions = 0;
        Segment segment = head;
        int index = segment.indexOf(consumerHints.getVolatile());
        while (true) {
            if (index == segment.length()) {
                if (segment.next == null) {
                    return null;
                }
                segment = advanceHead(segment);
                index = segment.indexOf(consumerHints.getVolatile());
                continue;
            }
            Object found = segment.getVolatile(index);
            if (found == TAKEN) {
                index++;
            } else if (found == HOLE) {
                sweep(segment, index);
            } else if (found == null || !take) {
                return (E) found;
            } else if (segment.compareAndSet(index, found, TAKEN)) {
                consumerHints.setOpaque(segment.base + index + 1);
                if (found instanceof IndexedElement) {
                    segment.prefetchAfter(index);
                }
                if (stamping && enqueueTime != null) {
                    enqueueTime.set(segment.stampAt(index));
                }
                return (E) found;
            } else {
                consuming.afterCollision(++collisions == 1);
                index = Math.max(index, segment.indexOf(consumerHints.getVolatile()));
            }
        }
    }

    /**
     * Takes out what {@link #peek} has returned, with no CAS. All takers and removers must share one lock, which then
     * stands in for the CAS of invariant 2.
     */
    public void dropFirst(IndexedElement first) {
        Segment segment = requireNonNull(first.segment);
        segment.setOpaque(first.index, TAKEN); // A racing reader that still sees it is merely a moment behind.
        consumerHints.setOpaque(segment.base + first.index + 1);
        segment.prefetchAfter(first.index);
    }

    /** Takes {@code element} as a poll would, if it is the oldest. */
    public boolean pollIfFirst(E element) {
        Segment segment = head;
        int index = firstFrom(segment);
        if (index == segment.length() || !segment.compareAndSet(index, element, TAKEN)) {
            return false;
        }
        consumerHints.setOpaque(segment.base + index + 1);
        return true;
    }

    /** For a producer that has made room itself, and so must not pause for consumers to make more. */
    void noteFreed() {
        producerHints.setOpaque(FREED, freed());
    }

    /** When the oldest element arrived, if that was noted. Call it after a peek, which clears the holes before that. */
    public long firstEnqueueTime() {
        Segment segment = head;
        int index = firstFrom(segment);
        return index == segment.length() || segment.getVolatile(index) == null
                ? Timestamps.UNKNOWN
                : segment.stampAt(index);
    }

    /** The index of the first slot that is not TAKEN, or the length if there is none. */
    private int firstFrom(Segment segment) {
        int index = segment.indexOf(consumerHints.getVolatile());
        while (index < segment.length() && segment.getVolatile(index) == TAKEN) {
            index++;
        }
        return index;
    }

    /** Removes an element that knows its slot, in constant time. Returns false if it is not in this queue. */
    public boolean remove(IndexedElement ticket) {
        Segment segment = ticket.segment;
        int index = ticket.index;
        return segment != null && segment.queue == this && index < segment.length() && remove(segment, index, ticket);
    }

    /** Removes {@code element} if it is the oldest. Unlike {@link #removeSame}, this never searches. */
    boolean removeIfFirst(E element, Predicate<Object> shown) {
        Cursor<E> cursor = cursor(shown);
        return cursor.hasNext() && cursor.next() == element && cursor.tryRemove();
    }

    /** Searches for this very element, and returns false if it is not here. Unlike a cursor, it allocates nothing. */
    public boolean removeSame(E element) {
        Segment segment = head;
        while (segment != null) {
            for (int index = segment.indexOf(consumerHints.getVolatile()); index < segment.length(); index++) {
                Object slot = segment.getVolatile(index);
                if (slot == null) {
                    return false;
                }
                if (slot == element && remove(segment, index, element)) {
                    return true;
                }
            }
            Segment next = segment.next;
            segment = next == segment ? head : next;
        }
        return false;
    }

    boolean remove(Segment segment, int index, Object element) {
        if (segment.getVolatile(index) != element) {
            return false;
        }
        long stamp = lockHoles();
        try {
            return makeHole(segment, index, element);
        } finally {
            holeLock.unlockWrite(stamp);
        }
    }

    /** About how many elements have come after this one, if it is still queued. */
    public long offeredAfter(IndexedElement ticket) {
        Segment segment = ticket.segment;
        return segment == null ? 0 : producerHints.getOpaque(POSITION) - 1 - (segment.base + ticket.index);
    }

    public int capacity() {
        return capacity;
    }

    /** Changes the capacity. Elements beyond the new one stay. */
    public void resize(int newCapacity) {
        fence(() -> capacity = newCapacity);
    }

    /**
     * Runs {@code change} and then spoils the tail slot. An offer that was told there is room before the change either
     * lands before this returns, or loses its CAS and asks again.
     */
    void fence(Runnable change) {
        long stamp = lockHoles();
        try {
            change.run();
            Segment segment = tail;
            int index = segment.indexOf(producerHints.getVolatile(POSITION));
            while (index == segment.length() || !makeHole(segment, index, null)) {
                if (index < segment.length()) {
                    index++;
                } else if (segment.next == null) {
                    return; // An offer asks about room only once its slot exists, and so after the change.
                } else {
                    segment = advanceTail(segment);
                    index = 0;
                }
            }
        } finally {
            holeLock.unlockWrite(stamp);
        }
    }

    /** Whether to note each element's time of arrival. */
    public void setRecordingTimes(boolean on) {
        if (stamping != on) {
            stamping = on;
        }
    }

    /** Exact at rest. The tail is read first, so that under load this errs low, and never exceeds the capacity. */
    public long size() {
        return Math.max(0, tailPosition() - freed());
    }

    public Cursor<E> cursor() {
        return cursor(element -> true);
    }

    Cursor<E> cursor(Predicate<Object> shown) {
        return new Cursor<>(this, shown);
    }

    Segment headSegment() {
        return head;
    }

    /** How many slots have been filled. */
    long tailPosition() {
        Segment segment = tail;
        int index = segment.indexOf(producerHints.getVolatile(POSITION));
        while (true) {
            index = segment.firstEmptyFrom(index);
            if (index < segment.length() || segment.next == null) {
                return segment.base + index;
            }
            segment = advanceTail(segment);
            index = segment.indexOf(producerHints.getVolatile(POSITION));
        }
    }

    /** How many slots have been freed other than by a poll. */
    long removed() {
        return readBetweenRemovals(readRemoved);
    }

    private boolean isWithinCapacity(long position) {
        int limit = capacity;
        if (position - producerHints.getOpaque(FREED) < limit) {
            return true;
        }
        // Read after the position, so a refusal is true of this moment: the tail can only have advanced since.
        long freed = freed();
        if (freed != producerHints.getOpaque(FREED)) {
            producerHints.setOpaque(FREED, freed);
            producing.awaitBatch(limit - (position - freed), limit, TIME_PER_POLL);
        }
        return position - freed < limit || limit == Integer.MAX_VALUE;
    }

    /** How many slots have been freed, by a poll or a removal. */
    long freed() {
        return readBetweenRemovals(readFreed);
    }

    private long lockHoles() {
        try {
            return holeLock.writeLock();
        } catch (Error noMemory) { // Waiting for the lock allocates.
            long stamp = holeLock.tryWriteLock();
            for (; stamp == 0; stamp = holeLock.tryWriteLock()) {
                platform.yieldNow();
            }
            return stamp;
        }
    }

    private long readBetweenRemovals(LongSupplier read) {
        while (true) {
            long stamp = holeLock.tryOptimisticRead();
            long value = read.getAsLong();
            if (holeLock.validate(stamp)) {
                return value;
            }
            platform.yieldNow();
        }
    }

    long headPosition() {
        Segment segment = head;
        while (true) {
            int index = firstFrom(segment);
            if (index < segment.length() || segment.next == null) {
                return segment.base + index;
            }
            segment = advanceHead(segment);
        }
    }

    /** Moves on from a segment whose slots are all filled, and returns the tail segment. */
    private Segment advanceTail(Segment filled) {
        filled.extend(Math.min(2 * filled.length(), longestSegment));
        moveTail(filled, requireNonNull(filled.next)); // Fails if self-linked, by invariant 5.
        return tail;
    }

    /** Moves on from a segment that is all TAKEN and has a successor, and returns the head segment. */
    private Segment advanceHead(Segment emptied) {
        Segment next = requireNonNull(emptied.next);
        moveTail(emptied, next); // The producer that appended may not have got this far.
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

    private boolean makeHole(Segment segment, int index, @Nullable Object expected) {
        if (!segment.compareAndSet(index, expected, HOLE)) {
            return false;
        }
        holes++;
        holesEverMade++;
        segment.holes++;
        Segment next = segment.next;
        if (next != null && index == segment.length() - 1) {
            unlinkIfHollow(next); // It may have been waiting for this hole: invariant 4.
        }
        unlinkIfHollow(segment);
        return true;
    }

    private void unlinkIfHollow(Segment segment) {
        Segment previous = segment.previous;
        if (segment.holes == segment.length()
                && previous != null
                && previous.getVolatile(previous.length() - 1) == HOLE
                && tryAdvanceTail(segment)) {
            Segment next = requireNonNull(segment.next);
            previous.next = next;
            next.previous = previous;
            segment.previous = null;
            segment.next = segment;
        }
    }

    /** Returns false if there is no memory for another segment. */
    private boolean tryAdvanceTail(Segment filled) {
        try {
            advanceTail(filled);
            return true;
        } catch (Error noMemory) {
            return false;
        }
    }

    /** Takes the head past the holes that start at {@code from}, as far as the end of the segment. */
    private void sweep(Segment segment, int from) {
        long stamp = lockHoles();
        try {
            // Read first: once the last slot is TAKEN, another consumer may self-link the segment.
            Segment next = segment.next;
            int index = from;
            while (index < segment.length() && segment.getVolatile(index) == HOLE) {
                segment.setVolatile(index++, TAKEN);
            }
            if (index > from) {
                long gap = index == segment.length() && next != null ? next.base - segment.end() : 0;
                holes -= index - from + gap;
                consumerHints.setVolatile(segment.base + index);
            }
        } finally {
            holeLock.unlockWrite(stamp);
        }
    }
}

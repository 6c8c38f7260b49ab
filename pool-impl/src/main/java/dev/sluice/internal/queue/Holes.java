package dev.sluice.internal.queue;

import static dev.sluice.internal.queue.Segment.HOLE;
import static dev.sluice.internal.queue.Segment.TAKEN;
import static java.util.Objects.requireNonNull;

import dev.sluice.internal.util.Platform;
import java.util.concurrent.locks.StampedLock;
import org.jspecify.annotations.Nullable;

/**
 * Makes, counts and clears the holes that removals leave in a {@link SegmentedQueue}. It keeps that class's invariants
 * 3 and 4.
 */
final class Holes {

    private final StampedLock lock = new StampedLock();
    private final SegmentChain chain;
    private final Platform platform;

    /** Holes between head and tail, those in unlinked segments included. */
    private long present;

    private long everMade;

    Holes(SegmentChain chain, Platform platform) {
        this.chain = chain;
        this.platform = platform;
    }

    /** Turns a slot into a hole, and returns false if it no longer holds {@code element}. */
    boolean remove(Segment segment, int index, Object element) {
        if (segment.getVolatile(index) != element) {
            return false;
        }
        long stamp = lock();
        try {
            return makeHole(segment, index, element);
        } finally {
            lock.unlockWrite(stamp);
        }
    }

    /**
     * Runs {@code change} and then turns the tail slot into a hole. So an offer that was told before the change that
     * there is room either lands before this returns, or loses its CAS and asks again.
     */
    void fence(Runnable change) {
        long stamp = lock();
        try {
            change.run();
            Segment segment = chain.tail();
            int index = chain.tailHintIn(segment);
            while (index == segment.length() || !makeHole(segment, index, null)) {
                if (index < segment.length()) {
                    index++;
                } else if (segment.next == null) {
                    return; // An offer asks about room only once its slot exists, and so after the change.
                } else {
                    segment = chain.advanceTail(segment);
                    index = 0;
                }
            }
        } finally {
            lock.unlockWrite(stamp);
        }
    }

    /** Takes the head past the holes that start at {@code from}, as far as the end of the segment. */
    void sweep(Segment segment, int from) {
        long stamp = lock();
        try {
            // Read first: once the last slot is TAKEN, another consumer may self-link the segment.
            Segment next = segment.next;
            int index = from;
            while (index < segment.length() && segment.getVolatile(index) == HOLE) {
                segment.setVolatile(index++, TAKEN);
            }
            if (index > from) {
                long unlinked = index == segment.length() && next != null ? next.base - segment.end() : 0;
                present -= index - from + unlinked;
                chain.headHint.setVolatile(segment.base + index);
            }
        } finally {
            lock.unlockWrite(stamp);
        }
    }

    /** How many slots have been freed other than by a poll. */
    long everMade() {
        for (; ; platform.yieldNow()) {
            long stamp = lock.tryOptimisticRead();
            long count = everMade;
            if (lock.validate(stamp)) {
                return count;
            }
        }
    }

    /** How many slots have been freed, by a poll or a removal. */
    long freed() {
        for (; ; platform.yieldNow()) {
            long stamp = lock.tryOptimisticRead();
            long count = chain.headPosition() + present;
            if (lock.validate(stamp)) {
                return count;
            }
        }
    }

    private long lock() {
        try {
            return lock.writeLock();
        } catch (Error noMemory) { // Waiting for the lock allocates.
            long stamp = lock.tryWriteLock();
            for (; stamp == 0; stamp = lock.tryWriteLock()) {
                platform.yieldNow();
            }
            return stamp;
        }
    }

    private boolean makeHole(Segment segment, int index, @Nullable Object expected) {
        if (!segment.compareAndSet(index, expected, HOLE)) {
            return false;
        }
        present++;
        everMade++;
        segment.holes++;
        Segment next = segment.next;
        if (next != null && index == segment.length() - 1) {
            unlinkIfAllHoles(next); // Invariant 4 may have kept it linked until now.
        }
        unlinkIfAllHoles(segment);
        return true;
    }

    private void unlinkIfAllHoles(Segment segment) {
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
            chain.advanceTail(filled);
            return true;
        } catch (Error noMemory) {
            return false;
        }
    }
}

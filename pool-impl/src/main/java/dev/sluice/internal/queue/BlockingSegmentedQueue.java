package dev.sluice.internal.queue;

import com.google.common.collect.Iterators;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.wait.AdaptiveSpinner;
import dev.sluice.internal.wait.EventCount;
import dev.sluice.internal.wait.EventCount.Order;
import dev.sluice.internal.wait.EventCount.Spin;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A {@link SegmentedQueue} that can be waited on. Every change here signals {@code notEmpty} or {@code notFull}.
 *
 * <p>It may serve a pool, its {@link QueueOwner}. The pool's workers count their own {@linkplain ConsumerCredits credits}.
 * Any other consumer is an <em>outsider</em>: its credits are added here, and it never gets an element that the owner
 * hides.
 */
public final class BlockingSegmentedQueue<E> {

    @SuppressWarnings("UnnecessaryLambda") // Made beforehand, so that revoking a credit allocates nothing.
    private static final Runnable NO_CHANGE = () -> {};

    private final SegmentedQueue<E> slots;
    private final ConsumerCredits credits;
    private final EventCount notEmpty;
    private final EventCount notFull;
    private final LongPredicate hasConsumer;
    private final LongPredicate fitsBesideHidden;
    private final Platform platform;
    private final AtomicBoolean claimed = new AtomicBoolean();

    /** Outsiders that are waiting for an element. */
    private final AtomicInteger outsiders = new AtomicInteger();

    /** Producers that are waiting for a consumer, in a queue of no capacity. */
    private final AtomicInteger handingOff = new AtomicInteger();

    /** Offers under way that may rely on a consumer's credit. */
    private final AtomicInteger offersOnCredit = new AtomicInteger();

    private volatile QueueOwner owner = QueueOwner.NONE;

    public BlockingSegmentedQueue(int capacity, int longestSegment, Platform platform) {
        slots = new SegmentedQueue<>(capacity, longestSegment, platform);
        credits = new ConsumerCredits(slots, () -> owner.credits());
        AdaptiveSpinner spinner = slots.spinner();
        LongSupplier offered = slots.chain.tailHint::getOpaque;
        LongSupplier polled = slots.chain.headHint::getOpaque;
        notEmpty = new EventCount(
                platform,
                () -> owner.hasSurplusWorkers() ? Order.NEWEST_FIRST : Order.OLDEST_FIRST,
                () -> !isEmpty(),
                new Spin(spinner, polled, offered));
        notFull = new EventCount(platform, () -> Order.OLDEST_FIRST, this::hasRoom, new Spin(spinner, offered, polled));
        hasConsumer = position -> credits.admits(position, 0);
        fitsBesideHidden = position -> position - slots.holes.freed() - owner.hidden() < slots.capacity();
        this.platform = platform;
    }

    /** Reserves this queue for one pool, and returns false if another has it. */
    public boolean claim() {
        return claimed.compareAndSet(false, true);
    }

    public void setOwner(QueueOwner claimant) {
        owner = claimant;
    }

    public QueueOwner owner() {
        return owner;
    }

    public SegmentedQueue<E> slots() {
        return slots;
    }

    public ConsumerCredits credits() {
        return credits;
    }

    public EventCount notEmpty() {
        return notEmpty;
    }

    public EventCount notFull() {
        return notFull;
    }

    public boolean isEmpty() {
        return slots.peek() == null;
    }

    /** Appends {@code element} if it fits or, with no capacity at all, if a consumer is free for it. */
    public boolean offer(E element) {
        return slots.capacity() == 0
                ? offer(element, hasConsumer)
                : offerWithinCapacity(element) || (owner.hidden() > 0 && offer(element, fitsBesideHidden));
    }

    public boolean offerWithinCapacity(E element) {
        return signalIfAdded(slots.offer(element));
    }

    /**
     * Appends {@code element} if it fits and nobody has to be woken. That is one CAS, which a stack overflow cannot
     * leave half done, so the caller need not have checked its {@link StackSpace}.
     */
    public boolean offerWithoutWaking(E element) {
        if (notEmpty.wouldWake() || !slots.offer(element)) {
            return false;
        }
        if (notEmpty.wouldWake()) { // The last consumer has parked meanwhile.
            StackSpace.check();
            notEmpty.signal();
        }
        return true;
    }

    public boolean offer(E element, LongPredicate room) {
        boolean added;
        offersOnCredit.incrementAndGet(); // Before the credits are read: see revokeCredit.
        try {
            added = signalIfAdded(slots.offer(element, room));
        } finally {
            offersOnCredit.decrementAndGet();
        }
        if (added && owner.hides(element) && outsiders.get() > 0) {
            notEmpty.signalAll(); // The one woken may be an outsider, who cannot take this.
        }
        return added;
    }

    public boolean offer(E element, long nanos) throws InterruptedException {
        if (offer(element)) {
            return true;
        }
        int handsOff = slots.capacity() == 0 && nanos > 0 ? 1 : 0;
        handingOff.addAndGet(handsOff);
        try {
            return notFull.await(() -> offer(element) ? true : null, nanos) != null;
        } finally {
            handingOff.addAndGet(-handsOff);
        }
    }

    /** Polls for a consumer that has added its credit already. */
    public @Nullable E pollWithCredit(@Nullable EnqueueTime enqueueTime) {
        E element = slots.poll(enqueueTime);
        if (element != null) {
            notFull.signal();
        }
        return element;
    }

    /** Polls for an outsider. */
    public @Nullable E poll() {
        E element = pollQueued();
        return element == null && handingOff.get() > 0 ? takeFromWaitingProducer() : element;
    }

    private @Nullable E pollQueued() {
        E element = pollShown();
        if (element != null) {
            recordTakenByOutsider();
        }
        return element;
    }

    /** With no capacity, a waiting producer still holds the element. This adds a credit, and yields until it has offered. */
    private @Nullable E takeFromWaitingProducer() {
        credits.add();
        notFull.signal();
        while (handingOff.get() > 0) {
            E element = pollShown();
            if (element != null) {
                return element;
            }
            platform.yieldNow();
        }
        return giveUpHandOff();
    }

    /** Takes the first element that is not hidden. Hidden ones ahead of it go to the back of the queue. */
    private @Nullable E pollShown() {
        while (owner.hidden() == 0 || peek() != null) {
            E element = slots.poll(null);
            if (element == null || !owner.hides(element)) {
                return element;
            }
            try {
                offer(element, position -> true);
            } catch (Error noMemory) {
                owner.onHiddenLost(element);
            }
            recordTakenByOutsider();
        }
        return null;
    }

    private void recordTakenByOutsider() {
        credits.add();
        notFull.signal();
        owner.elementTaken();
    }

    /** The first element that the owner does not hide. */
    public @Nullable E peek() {
        E first = slots.peek();
        return first == null || !owner.hides(first) ? first : Iterators.getNext(cursor(), null);
    }

    public Cursor<E> cursor() {
        return slots.cursor(element -> !owner.hides(element));
    }

    public long size() {
        return Math.max(0, slots.size() - owner.hidden());
    }

    /** How many hidden elements have no free consumer on the way to them. In a race this errs high. */
    public int hiddenWithoutConsumer() {
        int hidden = owner.hidden();
        if (hidden > 0) {
            // The head is read first, so that a poll meanwhile cannot make a later element look served.
            long firstUnserved = slots.chain.headPosition() + slots.size() - credits.minBacklog();
            for (Cursor<E> cursor = slots.cursor(); cursor.nextPosition() < firstUnserved; ) {
                hidden -= owner.hides(cursor.next()) ? 1 : 0;
            }
        }
        return Math.max(0, hidden);
    }

    public @Nullable E poll(long nanos) throws InterruptedException {
        E element = nanos <= 0 ? poll() : pollQueued();
        if (element != null || nanos <= 0) {
            return element;
        }
        outsiders.incrementAndGet();
        try {
            if (owner.hidden() > 0) {
                notEmpty.signalAll(); // This thread cannot take what is hidden, and might use up the signal for it.
            }
            return slots.capacity() == 0 ? awaitHandOff(nanos) : notEmpty.await(this::pollQueued, nanos);
        } finally {
            outsiders.decrementAndGet();
        }
    }

    /** With no capacity, a consumer has to add its credit before anything can be offered. */
    private @Nullable E awaitHandOff(long nanos) throws InterruptedException {
        credits.add();
        notFull.signal();
        try {
            E element = notEmpty.await(this::pollShown, nanos);
            notFull.signal();
            return element != null ? element : giveUpHandOff();
        } catch (InterruptedException e) {
            E element = giveUpHandOff();
            if (element == null) {
                throw e;
            }
            Thread.currentThread().interrupt();
            return element;
        } catch (Error noMemory) {
            revokeCredit();
            throw noMemory;
        }
    }

    /** Returns the element that a producer handed over, counting on this consumer, just as it gave up. */
    private @Nullable E giveUpHandOff() {
        revokeCredit();
        return pollQueued();
    }

    /** Takes a consumer's credit away. On return, an offer that relied on it has either landed or will fail. */
    public void revokeCredit() {
        credits.revoke();
        if (offersOnCredit.get() > 0) { // Any offer that starts later sees that the credit has gone.
            slots.holes.fence(NO_CHANGE); // The offers under way lose their CAS, and ask again.
        }
    }

    public boolean remove(IndexedElement element) {
        return signalIfRemoved(slots.remove(element));
    }

    public boolean removeSame(E element) {
        return signalIfRemoved(slots.removeSame(element));
    }

    /** Takes out what {@link #peek} has returned, if it is still the oldest. */
    public boolean takeIfFirst(E element) {
        if (slots.pollIfFirst(element)) {
            recordTakenByOutsider();
        } else if (owner.hidden() == 0
                || !signalIfRemoved(slots.removeIfFirst(element, shown -> !owner.hides(shown)))) {
            return false;
        }
        slots.rereadFreed();
        return true;
    }

    /** Removes the element that {@code cursor} last returned, unless somebody else took it first. */
    public boolean removeAt(Cursor<E> cursor) {
        boolean removed = signalIfRemoved(cursor.tryRemove());
        if (removed) {
            owner.elementTaken();
        }
        return removed;
    }

    /** Removes up to {@code limit} matching elements, oldest first, and returns how many. */
    public long removeIf(Predicate<? super E> filter, long limit) {
        long removed = 0;
        for (Cursor<E> cursor = cursor(); removed < limit && cursor.hasNext(); ) {
            if (filter.test(cursor.next()) && removeAt(cursor)) {
                removed++;
            }
        }
        return removed;
    }

    private boolean hasRoom() {
        int capacity = slots.capacity();
        return size() < capacity || credits.minBacklog() - owner.hidden() < capacity || owner.hasRoom();
    }

    private boolean signalIfAdded(boolean added) {
        if (added) {
            notEmpty.signal();
        }
        return added;
    }

    private boolean signalIfRemoved(boolean removed) {
        if (removed) {
            notFull.signal();
        }
        return removed;
    }
}

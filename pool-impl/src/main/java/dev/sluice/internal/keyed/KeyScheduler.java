package dev.sluice.internal.keyed;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.sluice.internal.pool.ParentPool;
import dev.sluice.internal.queue.SegmentedQueue;
import dev.sluice.internal.util.PaddedLong;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.wait.ContentionBackoff;
import dev.sluice.internal.wait.EventCount;
import dev.sluice.internal.wait.Permits;
import dev.sluice.internal.wait.SpinParkLock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The unfinished tasks of every key, and which of them may start. It knows keys only by their {@linkplain KeyInterner
 * tokens}, so no users' code runs under its lock.
 *
 * <p>Unless keys are bounded one by one, submitters only append to {@link #arrivals}. A task there is <em>sorted</em>
 * into its key's {@link KeyQueue} when that turns out to be needed, which in a stream of tiny tasks it seldom is.
 * Invariants, under the lock:
 *
 * <ol>
 *   <li>A key's tasks are, in order, those in its mailbox and then those among the arrivals.
 *   <li>A task stays in its place while it runs. It is behind none in its mailbox but those that its worker has just
 *       run; or its key has no mailbox, and it is the first arrival.
 *   <li>A mailbox is in {@link #ready} if its first task can start, so keys take turns. That of a halted key is in
 *       {@link #dormant} if it has tasks that have not started, and otherwise in {@link #haltedEmpty}.
 *   <li>Each mailbox, and each task among the arrivals, holds a reference to its token.
 *   <li>Of all the changes, only opening a mailbox and adding an arrival allocate, and they come first. So a
 *       method that throws has left these invariants true, and has not done what it was asked to.
 * </ol>
 */
final class KeyScheduler {

    /** How many arrivals a worker sorts in search of a task, before it lets others have the lock. */
    private static final int LONGEST_SEARCH = 256;

    /** Nanoseconds of slow tasks for each arrival sorted. A full default capacity is sorted within 27 ms. */
    private static final int TASK_TIME_PER_SORTED = 400;

    /** A worker that takes a contended lock this often in one time slice spends more on the lock than on its tasks. */
    private static final int MANY_ENDS = 16;

    private final Platform platform;
    private final KeyInterner tokens;
    private final SpinParkLock lock;

    /** Calls of {@link #end}. Written under the lock, and read opaquely, since only the back-off depends on it. */
    private final PaddedLong ends = new PaddedLong();

    private final ContentionBackoff backoff;

    private final SegmentedQueue<KeyedTask> arrivals;
    private final KeyQueueList ready = new KeyQueueList();
    private final KeyQueueList dormant = new KeyQueueList();
    private final KeyQueueList haltedEmpty = new KeyQueueList();
    private final Runnable onReady;
    private final ShrinkingMap<Object, KeyQueue> keyQueues = new ShrinkingMap<>();
    private long dormantTasks;
    private boolean promoted;

    /** {@code onReady} is called, with no lock held, after a task in a mailbox has become ready. */
    KeyScheduler(ParentPool pool, KeyInterner tokens, Runnable onReady) {
        this.tokens = tokens;
        this.onReady = onReady;
        platform = pool.context().platform();
        lock = new SpinParkLock(pool.context().spinner());
        backoff = new ContentionBackoff(pool.context().spinner(), ends::getOpaque);
        arrivals = pool.tokenQueue().newTaskQueue();
    }

    // Adding.

    void add(KeyedTask entry) {
        KeyInterner.retain(entry.token);
        try {
            arrivals.offer(entry);
        } catch (Throwable thrown) {
            tokens.release(entry.token);
            throw thrown;
        }
    }

    /** The result of acquiring a permit under the lock. */
    enum Reservation {
        TAKEN,
        FULL,
        /** The permit has been acquired all the same, and must be released outside the lock. */
        CLOSED
    }

    /** Adds {@code entry} if {@code room}, given how many tasks its key has pending, finds it a place. */
    Reservation addCounted(KeyedTask entry, IntFunction<Reservation> room) {
        return locked(() -> {
            KeyQueue keyQueue = mailboxOf(entry.token);
            try {
                Reservation found = room.apply(keyQueue.pending());
                if (found == Reservation.TAKEN) {
                    keyQueue.append(entry);
                }
                return found;
            } finally {
                settle(keyQueue);
            }
        });
    }

    /** Returns the key's mailbox, which has a {@link KeyQueue#room} and stays open until {@link #stopBlocking}. */
    KeyQueue startBlocking(Object token) {
        EventCount room = EventCount.plain(platform);
        return locked(() -> {
            KeyQueue keyQueue = mailboxOf(token);
            if (keyQueue.blockedSubmitters++ == 0) {
                keyQueue.room = room;
            }
            return keyQueue;
        });
    }

    /** Never throws. */
    void stopBlocking(KeyQueue keyQueue) {
        lock.lock();
        try {
            if (--keyQueue.blockedSubmitters == 0) {
                keyQueue.room = null;
            }
            settle(keyQueue);
        } finally {
            unlock();
        }
        keyQueue.signalRoom(); // The signal that woke the caller may have stood for several places.
    }

    void wakeBlocked() {
        lock.lock();
        try {
            for (KeyQueue keyQueue : keyQueues.values()) {
                keyQueue.signalRoom(); // Each submitter that leaves wakes the next.
            }
        } finally {
            unlock();
        }
    }

    // Running.

    /** Whether a task may be able to start. It takes no lock, and never throws. */
    boolean hasTask() {
        KeyedTask first = arrivals.peek();
        // A stale flag errs towards yes. The second peek shows that the size still counted the first.
        return (first != null && (!first.claimed || arrivals.size() > 1 || arrivals.peek() != first))
                || !ready.isEmpty();
    }

    /** Returns a task for the caller to run, if any can start. */
    @Nullable
    KeyedTask start() {
        lock.lock();
        try {
            return startNext();
        } finally {
            unlock();
        }
    }

    /**
     * Starts the task behind the caller's in its mailbox, with no lock. A link that has just been changed leads to an
     * entry that was taken out, and so is claimed.
     */
    @Nullable
    KeyedTask startBehind(KeyedTask done) {
        KeyedTask next = done.next;
        return next != null && next.claim() ? next : null;
    }

    /** Ends the caller's tasks up to {@code done}, and starts another if it {@code wantsMore}. */
    @Nullable
    KeyedTask end(KeyedTask done, boolean wantsMore) {
        lock.lock();
        try {
            unlink(done);
            ends.setOpaque(ends() + 1);
            try {
                return wantsMore ? startNext() : null;
            } catch (OutOfMemoryError e) {
                return null; // Invariant 5: the tasks have ended, so this must not throw. The next start tries again.
            }
        } finally {
            unlock();
        }
    }

    long ends() {
        return ends.getOpaque();
    }

    /**
     * Called by a worker after a time slice, in which it called {@link #end} {@code ownEnds} times. If its tasks were
     * tiny and another worker was taking the lock too, the other is faster alone, so this one stands by.
     */
    void standByIfContended(long endsBefore, int ownEnds) {
        if (ownEnds >= MANY_ENDS && ends() - endsBefore > ownEnds) {
            backoff.standBy();
        }
    }

    private @Nullable KeyedTask startNext() {
        for (int sorted = 0; sorted < LONGEST_SEARCH; sorted++) {
            KeyQueue keyQueue = keyQueues.isEmpty() ? null : ready.first();
            KeyedTask next;
            if (keyQueue != null) {
                ready.remove(keyQueue);
                next = requireNonNull(keyQueue.first());
            } else {
                next = arrivals.peek();
                if (next == null) {
                    return null;
                }
                if (next.claimed || (!keyQueues.isEmpty() && keyQueues.get(next.token) != null)) {
                    sortFirst(next);
                    continue;
                }
            }
            next.claimed = true;
            return next;
        }
        return null;
    }

    private void unlink(KeyedTask done) {
        if (done.keyQueue == null && done.halts) {
            sortFirst(done); // Invariant 2.
        }
        KeyQueue keyQueue = done.keyQueue;
        if (keyQueue == null) {
            dropFirst(done); // Invariant 2.
            return;
        }
        while (done.keyQueue != null) {
            keyQueue.remove(requireNonNull(keyQueue.first()));
        }
        settle(keyQueue);
    }

    /** Takes out an entry that has not started, unless somebody else has. It never throws. */
    boolean takeOut(KeyedTask entry) {
        lock.lock();
        try {
            KeyQueue keyQueue = entry.keyQueue;
            if (keyQueue == null) {
                boolean removed = !entry.claimed && arrivals.remove(entry);
                if (removed) {
                    leftArrivals(entry);
                }
                return removed;
            }
            if (!entry.claim()) {
                return false;
            }
            keyQueue.remove(entry);
            settle(keyQueue);
            keyQueue.signalRoom();
            return true;
        } finally {
            unlock();
        }
    }

    // Halting.

    /**
     * Halts the key of a task that is running, at most once for that task. It never throws: a key that has no mailbox is
     * halted when it gets one, which is before anybody can tell.
     */
    void halt(KeyedTask running) {
        lock.lock();
        try {
            if (running.claimed && !running.halts && !running.isFinished()) {
                running.halts = true;
                KeyQueue keyQueue = running.keyQueue;
                if (keyQueue != null) {
                    keyQueue.halted = true;
                    settle(keyQueue);
                }
            }
        } finally {
            unlock();
        }
    }

    /** Returns false if the key was not halted. */
    boolean resume(Object token) {
        return withHaltsApplied(() -> {
            KeyQueue keyQueue = keyQueues.get(token);
            if (keyQueue == null || !keyQueue.halted) {
                return false;
            }
            keyQueue.halted = false;
            settle(keyQueue);
            return true;
        });
    }

    /** Undoes {@link #resume}, if the key's next task is still waiting for a thread. It never throws. */
    boolean haltAgain(Object token) {
        lock.lock();
        try {
            KeyQueue keyQueue = keyQueues.get(token);
            if (keyQueue == null || !keyQueue.canStart()) {
                return false;
            }
            keyQueue.halted = true;
            settle(keyQueue);
            return true;
        } finally {
            unlock();
        }
    }

    List<Object> haltedKeys() {
        List<Object> keys = new ArrayList<>();
        return withHaltsApplied(() -> {
            dormant.forEach(keyQueue -> keys.add(KeyInterner.keyOf(keyQueue.token)));
            haltedEmpty.forEach(keyQueue -> keys.add(KeyInterner.keyOf(keyQueue.token)));
            return keys;
        });
    }

    /** Whether {@code quota} is held by more tasks than those that wait in halted keys. It never throws. */
    boolean holdsMoreThanDormant(Permits permits) {
        lock.lock();
        try {
            return permits.held() > dormantTasks;
        } finally {
            unlock();
        }
    }

    private <T> T withHaltsApplied(Supplier<T> action) {
        return locked(() -> {
            KeyedTask first = arrivals.peek();
            if (first != null && first.halts) { // By invariant 2, no other arrival can have halted its key.
                sortFirst(first);
            }
            return action.get();
        });
    }

    // Questions.

    int pending(Object token) {
        return sorted(() -> {
            KeyQueue keyQueue = keyQueues.get(token);
            return keyQueue == null ? 0 : keyQueue.pending();
        });
    }

    Optional<KeyedTask> oldestWaiting(Object token) {
        return sorted(() -> Optional.ofNullable(keyQueues.get(token)).map(KeyQueue::oldestWaiting));
    }

    /** A new list of the entries that have not started, in order within each key. */
    List<KeyedTask> waiting() {
        List<KeyedTask> entries = new ArrayList<>();
        return locked(() -> {
            for (KeyQueue keyQueue : keyQueues.values()) {
                keyQueue.addWaitingTo(entries);
            }
            arrivals.cursor().forEachRemaining(entry -> {
                if (!entry.claimed) {
                    entries.add(entry);
                }
            });
            return entries;
        });
    }

    /** Like {@link #waiting}, for the halted keys. */
    List<KeyedTask> dormant() {
        List<KeyedTask> entries = new ArrayList<>();
        return withHaltsApplied(() -> {
            if (!dormant.isEmpty() || !haltedEmpty.isEmpty()) {
                sort(Long.MAX_VALUE);
                dormant.forEach(keyQueue -> keyQueue.addWaitingTo(entries));
            }
            return entries;
        });
    }

    /** Those that may have waited longest, apart from any behind a running one. */
    List<KeyedTask> oldest() {
        List<KeyedTask> entries = new ArrayList<>();
        Streams.stream(arrivals.cursor())
                .filter(entry -> !entry.claimed)
                .findFirst()
                .ifPresent(entries::add);
        return locked(() -> {
            Optional.ofNullable(ready.first()).map(KeyQueue::first).ifPresent(entries::add);
            dormant.forEach(
                    keyQueue -> Optional.ofNullable(keyQueue.oldestWaiting()).ifPresent(entries::add));
            return entries;
        });
    }

    // Sorting.

    /**
     * Gives the keys that have arrived turns of their own, so that none waits long behind the slow tasks of another. It
     * sorts in proportion to the time that those took, since a tiny task that was preempted looks slow too.
     */
    void sortAfter(long nanos) {
        lock.lock();
        try {
            sort(nanos / TASK_TIME_PER_SORTED);
        } finally {
            unlock();
        }
    }

    /** Runs {@code action} with every arrival so far in its mailbox. */
    private <T> T sorted(Supplier<T> action) {
        return locked(() -> {
            sort(Long.MAX_VALUE);
            return action.get();
        });
    }

    private void sort(long most) {
        for (long left = Math.min(most, arrivals.size()); left > 0; left--) {
            sortFirst(requireNonNull(arrivals.peek()));
        }
    }

    private void sortFirst(KeyedTask first) {
        KeyQueue keyQueue = mailboxOf(first.token);
        dropFirst(first);
        keyQueue.append(first);
        keyQueue.halted |= first.halts;
        settle(keyQueue);
    }

    private void dropFirst(KeyedTask first) {
        arrivals.takeFirstLocked(first);
        leftArrivals(first);
    }

    private void leftArrivals(KeyedTask entry) {
        entry.forgetSlot(); // It may live long, and must not keep its segment alive.
        tokens.release(entry.token);
    }

    /** Opens one if the key has none. */
    private KeyQueue mailboxOf(Object token) {
        KeyQueue keyQueue = keyQueues.get(token);
        if (keyQueue == null) {
            keyQueue = new KeyQueue(token);
            keyQueues.put(token, keyQueue);
            KeyInterner.retain(token);
        }
        return keyQueue;
    }

    /** Restores invariant 3 after a change to {@code mailbox}, and drops it if it is unused. */
    private void settle(KeyQueue keyQueue) {
        int asleep = keyQueue.halted ? keyQueue.waiting() : 0;
        if (asleep != keyQueue.dormantTasks) {
            dormantTasks += asleep - keyQueue.dormantTasks;
            keyQueue.dormantTasks = asleep;
        }
        KeyQueueList list = keyQueue.halted ? (asleep > 0 ? dormant : haltedEmpty) : keyQueue.canStart() ? ready : null;
        if (keyQueue.list != list) {
            if (keyQueue.list != null) {
                keyQueue.list.remove(keyQueue);
            }
            if (list != null) {
                list.add(keyQueue);
            }
            if (list == ready) {
                promoted = true;
            }
        }
        if (keyQueue.isUnused()) {
            keyQueues.remove(keyQueue.token);
            tokens.release(keyQueue.token);
        }
    }

    private <T> T locked(Supplier<T> action) {
        lock.lock();
        try {
            return action.get();
        } finally {
            unlock();
        }
    }

    private void unlock() {
        boolean needsThread = false;
        if (promoted) { // Not written otherwise, since submitters read this object's cache line.
            promoted = false;
            needsThread = !ready.isEmpty();
        }
        lock.unlock();
        if (needsThread) {
            onReady.run();
        }
    }
}

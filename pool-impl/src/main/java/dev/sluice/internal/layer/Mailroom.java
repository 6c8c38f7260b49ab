package dev.sluice.internal.layer;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.queue.SlotQueue;
import dev.sluice.internal.wait.PaddedLong;
import dev.sluice.internal.wait.Platform;
import dev.sluice.internal.wait.ShortLock;
import dev.sluice.internal.wait.Waiters;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The unfinished tasks of every key, and which of them may start. It knows keys only by their {@linkplain KeyTokens
 * tokens}, so no users' code runs under its lock.
 *
 * <p>Unless keys are bounded one by one, submitters only append to {@link #arrivals}. A task there is <em>sorted</em>
 * into its key's {@link Mailbox} when that turns out to be needed, which in a stream of tiny tasks it seldom is.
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
final class Mailroom {

    /** How many arrivals a worker sorts in search of a task, before it lets others have the lock. */
    private static final int LONGEST_SEARCH = 256;

    /** Nanoseconds of slow tasks for each arrival sorted. A full default capacity is sorted within 27 ms. */
    private static final int TASK_TIME_PER_SORTED = 400;

    private final Platform platform;
    private final KeyTokens tokens;
    private final ShortLock lock;
    private final PaddedLong ended = new PaddedLong();
    private final SlotQueue<Entry> arrivals;
    private final MailboxList ready = new MailboxList();
    private final MailboxList dormant = new MailboxList();
    private final MailboxList haltedEmpty = new MailboxList();
    private final Runnable onReady;
    private final ShrinkingMap<Object, Mailbox> mailboxes = new ShrinkingMap<>();
    private long dormantTasks;
    private boolean promoted;

    /** {@code onReady} is called, with no lock held, after a task in a mailbox has become ready. */
    Mailroom(Manager manager, KeyTokens tokens, Runnable onReady) {
        this.tokens = tokens;
        this.onReady = onReady;
        platform = manager.platform();
        lock = new ShortLock(platform);
        arrivals = manager.layers().newQueue();
    }

    // Adding.

    void add(Entry entry) {
        KeyTokens.retain(entry.token);
        try {
            arrivals.offer(entry);
        } catch (Throwable thrown) {
            tokens.release(entry.token);
            throw thrown;
        }
    }

    /** Adds {@code entry} if {@code room}, given how many tasks its key has pending, finds it a place. */
    Branch.Room addCounted(Entry entry, IntFunction<Branch.Room> room) {
        return locked(() -> {
            Mailbox mailbox = mailboxOf(entry.token);
            try {
                Branch.Room found = room.apply(mailbox.pending());
                if (found == Branch.Room.TAKEN) {
                    mailbox.append(entry);
                }
                return found;
            } finally {
                settle(mailbox);
            }
        });
    }

    /** Returns the key's mailbox, which has a {@link Mailbox#room} and stays open until {@link #stopBlocking}. */
    Mailbox startBlocking(Object token) {
        Waiters room = Waiters.plain(platform);
        return locked(() -> {
            Mailbox mailbox = mailboxOf(token);
            if (mailbox.blockedSubmitters++ == 0) {
                mailbox.room = room;
            }
            return mailbox;
        });
    }

    /** Never throws. */
    void stopBlocking(Mailbox mailbox) {
        lock.lock();
        try {
            if (--mailbox.blockedSubmitters == 0) {
                mailbox.room = null;
            }
            settle(mailbox);
        } finally {
            unlock();
        }
        mailbox.signalRoom(); // The signal that woke the caller may have stood for several places.
    }

    void wakeBlocked() {
        lock.lock();
        try {
            for (Mailbox mailbox : mailboxes.values()) {
                mailbox.signalRoom(); // Each submitter that leaves wakes the next.
            }
        } finally {
            unlock();
        }
    }

    // Running.

    /** Whether a task may be able to start. It takes no lock, and never throws. */
    boolean hasTask() {
        Entry first = arrivals.peek();
        // A stale flag errs towards yes. The second peek shows that the size still counted the first.
        return (first != null && (!first.claimed || arrivals.size() > 1 || arrivals.peek() != first))
                || !ready.isEmpty();
    }

    /** Returns a task for the caller to run, if any can start. */
    @Nullable
    Entry start() {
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
    Entry startBehind(Entry done) {
        Entry next = done.next;
        return next != null && next.claim() ? next : null;
    }

    /** Ends the caller's tasks up to {@code done}, and starts another if it {@code wantsMore}. */
    @Nullable
    Entry end(Entry done, boolean wantsMore) {
        lock.lock();
        try {
            unlink(done);
            ended.setOpaque(ended() + 1);
            try {
                return wantsMore ? startNext() : null;
            } catch (OutOfMemoryError e) {
                return null; // Invariant 5: the tasks have ended, so this must not throw. The next start tries again.
            }
        } finally {
            unlock();
        }
    }

    /** How often {@link #end} has been called. Opaque, since only the pace is judged by it. */
    long ended() {
        return ended.getOpaque();
    }

    private @Nullable Entry startNext() {
        for (int sorted = 0; sorted < LONGEST_SEARCH; sorted++) {
            Mailbox mailbox = mailboxes.isEmpty() ? null : ready.first();
            Entry next;
            if (mailbox != null) {
                ready.remove(mailbox);
                next = requireNonNull(mailbox.first());
            } else {
                next = arrivals.peek();
                if (next == null) {
                    return null;
                }
                if (next.claimed || (!mailboxes.isEmpty() && mailboxes.get(next.token) != null)) {
                    sortFirst(next);
                    continue;
                }
            }
            next.claimed = true;
            return next;
        }
        return null;
    }

    private void unlink(Entry done) {
        if (done.mailbox == null && done.halts) {
            sortFirst(done); // Invariant 2.
        }
        Mailbox mailbox = done.mailbox;
        if (mailbox == null) {
            dropFirst(done); // Invariant 2.
            return;
        }
        while (done.mailbox != null) {
            mailbox.remove(requireNonNull(mailbox.first()));
        }
        settle(mailbox);
    }

    /** Takes out an entry that has not started, unless somebody else has. It never throws. */
    boolean takeOut(Entry entry) {
        lock.lock();
        try {
            Mailbox mailbox = entry.mailbox;
            if (mailbox == null) {
                boolean removed = !entry.claimed && arrivals.remove(entry);
                if (removed) {
                    leftArrivals(entry);
                }
                return removed;
            }
            if (!entry.claim()) {
                return false;
            }
            mailbox.remove(entry);
            settle(mailbox);
            mailbox.signalRoom();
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
    void halt(Entry running) {
        lock.lock();
        try {
            if (running.claimed && !running.halts && !running.isFinished()) {
                running.halts = true;
                Mailbox mailbox = running.mailbox;
                if (mailbox != null) {
                    mailbox.halted = true;
                    settle(mailbox);
                }
            }
        } finally {
            unlock();
        }
    }

    /** Returns false if the key was not halted. */
    boolean resume(Object token) {
        return withHaltsApplied(() -> {
            Mailbox mailbox = mailboxes.get(token);
            if (mailbox == null || !mailbox.halted) {
                return false;
            }
            mailbox.halted = false;
            settle(mailbox);
            return true;
        });
    }

    /** Undoes {@link #resume}, if the key's next task is still waiting for a thread. It never throws. */
    boolean haltAgain(Object token) {
        lock.lock();
        try {
            Mailbox mailbox = mailboxes.get(token);
            if (mailbox == null || !mailbox.canStart()) {
                return false;
            }
            mailbox.halted = true;
            settle(mailbox);
            return true;
        } finally {
            unlock();
        }
    }

    List<Object> haltedKeys() {
        List<Object> keys = new ArrayList<>();
        return withHaltsApplied(() -> {
            dormant.forEach(mailbox -> keys.add(KeyTokens.keyOf(mailbox.token)));
            haltedEmpty.forEach(mailbox -> keys.add(KeyTokens.keyOf(mailbox.token)));
            return keys;
        });
    }

    /** Whether {@code quota} is held by more tasks than those that wait in halted keys. It never throws. */
    boolean holdsMoreThanDormant(Quota quota) {
        lock.lock();
        try {
            return quota.held() > dormantTasks;
        } finally {
            unlock();
        }
    }

    private <T> T withHaltsApplied(Supplier<T> action) {
        return locked(() -> {
            Entry first = arrivals.peek();
            if (first != null && first.halts) { // By invariant 2, no other arrival can have halted its key.
                sortFirst(first);
            }
            return action.get();
        });
    }

    // Questions.

    int pending(Object token) {
        return sorted(() -> {
            Mailbox mailbox = mailboxes.get(token);
            return mailbox == null ? 0 : mailbox.pending();
        });
    }

    Optional<Entry> oldestWaiting(Object token) {
        return sorted(() -> Optional.ofNullable(mailboxes.get(token)).map(Mailbox::oldestWaiting));
    }

    /** A new list of the entries that have not started, in order within each key. */
    List<Entry> waiting() {
        List<Entry> entries = new ArrayList<>();
        return locked(() -> {
            for (Mailbox mailbox : mailboxes.values()) {
                mailbox.addWaitingTo(entries);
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
    List<Entry> dormant() {
        List<Entry> entries = new ArrayList<>();
        return withHaltsApplied(() -> {
            if (!dormant.isEmpty() || !haltedEmpty.isEmpty()) {
                sort(Long.MAX_VALUE);
                dormant.forEach(mailbox -> mailbox.addWaitingTo(entries));
            }
            return entries;
        });
    }

    /** Those that may have waited longest, apart from any behind a running one. */
    List<Entry> oldest() {
        List<Entry> entries = new ArrayList<>();
        Streams.stream(arrivals.cursor())
                .filter(entry -> !entry.claimed)
                .findFirst()
                .ifPresent(entries::add);
        return locked(() -> {
            Optional.ofNullable(ready.first()).map(Mailbox::first).ifPresent(entries::add);
            dormant.forEach(
                    mailbox -> Optional.ofNullable(mailbox.oldestWaiting()).ifPresent(entries::add));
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

    private void sortFirst(Entry first) {
        Mailbox mailbox = mailboxOf(first.token);
        dropFirst(first);
        mailbox.append(first);
        mailbox.halted |= first.halts;
        settle(mailbox);
    }

    private void dropFirst(Entry first) {
        arrivals.dropFirst(first);
        leftArrivals(first);
    }

    private void leftArrivals(Entry entry) {
        entry.forgetSlot(); // It may live long, and must not keep its segment alive.
        tokens.release(entry.token);
    }

    /** Opens one if the key has none. */
    private Mailbox mailboxOf(Object token) {
        Mailbox mailbox = mailboxes.get(token);
        if (mailbox == null) {
            mailbox = new Mailbox(token);
            mailboxes.put(token, mailbox);
            KeyTokens.retain(token);
        }
        return mailbox;
    }

    /** Restores invariant 3 after a change to {@code mailbox}, and drops it if it is unused. */
    private void settle(Mailbox mailbox) {
        int asleep = mailbox.halted ? mailbox.waiting() : 0;
        if (asleep != mailbox.dormantTasks) {
            dormantTasks += asleep - mailbox.dormantTasks;
            mailbox.dormantTasks = asleep;
        }
        MailboxList list = mailbox.halted ? (asleep > 0 ? dormant : haltedEmpty) : mailbox.canStart() ? ready : null;
        if (mailbox.list != list) {
            if (mailbox.list != null) {
                mailbox.list.remove(mailbox);
            }
            if (list != null) {
                list.add(mailbox);
            }
            if (list == ready) {
                promoted = true;
            }
        }
        if (mailbox.isUnused()) {
            mailboxes.remove(mailbox.token);
            tokens.release(mailbox.token);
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

package dev.sluice.internal.layer;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.queue.SlotQueue;
import dev.sluice.internal.wait.PaddedLong;
import dev.sluice.internal.wait.ShortLock;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The unfinished tasks of every key, and which of them may start.
 *
 * <p>Unless keys are bounded one by one, submitters only append to {@link #arrivals}. A task there is <em>sorted</em>
 * into its key's {@link Mailbox} when that turns out to be needed, which in a stream of tiny tasks it seldom is.
 * Invariants, under the lock:
 *
 * <ol>
 *   <li>A key's tasks are, in order, those in its mailbox and then those among the arrivals.
 *   <li>A task stays in its place while it runs. It is behind none in its mailbox but those that its worker has just
 *       run; or its key has no mailbox, and it is the first arrival.
 *   <li>{@link #ready} holds the first of each mailbox, unless that is running or the key is halted. So keys take turns.
 * </ol>
 */
final class Mailroom {

    /** How many arrivals a worker sorts in search of a task, before it lets others have the lock. */
    private static final int LONGEST_SEARCH = 256;

    /** Nanoseconds of slow tasks for each arrival sorted. A full default capacity is sorted within 27 ms. */
    private static final int TASK_TIME_PER_SORTED = 400;

    private final ShortLock lock;
    private final PaddedLong ended = new PaddedLong();
    private final SlotQueue<Entry> arrivals;
    private final SlotQueue<Entry> ready;
    private final Set<Mailbox> halted = ConcurrentHashMap.newKeySet();
    private final Runnable onReady;
    private final Mailboxes mailboxes = new Mailboxes();
    private boolean promoted;

    /** {@code onReady} is called, with no lock held, after a task in a mailbox has become ready. */
    Mailroom(Manager manager, Runnable onReady) {
        this.onReady = onReady;
        lock = new ShortLock(manager.platform());
        arrivals = manager.layers().newQueue();
        ready = manager.layers().newQueue();
    }

    void add(Entry entry) {
        arrivals.offer(entry);
    }

    /** Adds {@code entry} if {@code room}, given how many tasks its key has pending, finds it a place. */
    Branch.Room addCounted(Entry entry, IntFunction<Branch.Room> room) {
        return sorted(() -> {
            Mailbox mailbox = mailboxes.get(entry.key);
            Branch.Room found = room.apply(mailbox == null ? 0 : mailbox.pending());
            if (found == Branch.Room.TAKEN) {
                file(entry, mailbox);
            }
            return found;
        });
    }

    /** Whether a task may be able to start. It takes no lock. */
    boolean hasTask() {
        Entry first = arrivals.peek();
        // A stale flag errs towards yes. The second peek shows that the size still counted the first.
        return (first != null && (!first.claimed || arrivals.size() > 1 || arrivals.peek() != first))
                || ready.peek() != null;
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
            ended.setOpaque(ended() + 1);
            unlink(done);
            return wantsMore ? startNext() : null;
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
            Entry next = mailboxes.isEmpty() ? null : ready.poll(null);
            if (next == null) {
                next = arrivals.peek();
                if (next == null) {
                    return null;
                }
                if (next.claimed || mailboxes.of(next) != null) {
                    sortFirst();
                    continue;
                }
            }
            next.claimed = true;
            return next;
        }
        return null;
    }

    /** Takes out an entry that has not started, unless somebody else has. */
    boolean takeOut(Entry entry) {
        return locked(() -> {
            Mailbox mailbox = entry.mailbox;
            if (mailbox == null) {
                boolean removed = !entry.claimed && arrivals.remove(entry);
                if (removed) {
                    entry.forgetSlot();
                }
                return removed;
            }
            if (!entry.claim()) {
                return false;
            }
            ready.remove(entry);
            mailbox.remove(entry);
            settle(mailbox);
            return true;
        });
    }

    private void unlink(Entry done) {
        Mailbox mailbox = done.mailbox;
        if (mailbox == null) {
            arrivals.dropFirst(done); // Invariant 2.
            done.forgetSlot();
        } else {
            mailbox.removeThrough(done);
            settle(mailbox);
        }
    }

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

    /** Halts the key of the caller's task. */
    void halt(Entry running) {
        sorted(() -> halt(requireNonNull(running.mailbox)));
    }

    /** Undoes {@link #resume}, if the key's next task is still waiting for a thread. */
    boolean haltAgain(Object key) {
        return locked(() -> {
            Mailbox mailbox = mailboxes.get(key);
            Entry next = mailbox == null ? null : mailbox.demote();
            if (next == null) {
                return false;
            }
            ready.remove(next);
            return halt(requireNonNull(mailbox));
        });
    }

    private boolean halt(Mailbox mailbox) {
        mailbox.halted = true;
        return halted.add(mailbox);
    }

    boolean resume(Object key) {
        return locked(() -> {
            Mailbox mailbox = mailboxes.get(key);
            if (mailbox == null || !halted.remove(mailbox)) {
                return false;
            }
            mailbox.halted = false;
            settle(mailbox);
            return true;
        });
    }

    int pending(Object key) {
        return sorted(() -> {
            Mailbox mailbox = mailboxes.get(key);
            return mailbox == null ? 0 : mailbox.pending();
        });
    }

    Optional<Entry> oldestWaiting(Object key) {
        return sorted(() -> Optional.ofNullable(mailboxes.get(key)).map(Mailbox::oldestWaiting));
    }

    /** The entries that have not started, in order within each key. */
    List<Entry> waiting() {
        return locked(() -> Stream.concat(mailboxes.entries(), Streams.stream(arrivals.cursor()))
                .filter(entry -> !entry.claimed)
                .toList());
    }

    /** Like {@link #waiting}, for the halted keys. */
    List<Entry> dormant() {
        return halted.isEmpty()
                ? List.of()
                : sorted(() -> halted.stream()
                        .flatMap(Mailbox::entries)
                        .filter(entry -> !entry.claimed)
                        .toList());
    }

    Stream<Object> haltedKeys() {
        return halted.stream().map(mailbox -> mailbox.key);
    }

    /** Those that may have waited longest, apart from any behind a running one. It takes no lock, and races on links. */
    Stream<Entry> oldest() {
        return Streams.concat(
                Streams.stream(arrivals.cursor())
                        .filter(entry -> !entry.claimed)
                        .limit(1),
                Stream.ofNullable(ready.peek()),
                halted.stream().flatMap(mailbox -> Stream.ofNullable(mailbox.oldestWaiting())));
    }

    private void sortFirst() {
        Entry entry = requireNonNull(arrivals.poll(null));
        entry.forgetSlot(); // It may wait long, and must not keep its segment alive.
        Mailbox existing = mailboxes.of(entry);
        if (existing != null && entry.claimed) { // By invariant 2 it is over, and its key has been changed for reuse.
            entry.key = new Object();
            existing = null;
        }
        file(entry, existing);
    }

    private void file(Entry entry, @Nullable Mailbox existing) {
        Mailbox mailbox = existing == null ? mailboxes.open(entry) : existing;
        mailbox.append(entry);
        settle(mailbox);
    }

    /** Restores invariant 3 after a change to {@code mailbox}, and drops it if it is done with. */
    private void settle(Mailbox mailbox) {
        Entry next = mailbox.promote();
        if (next != null) {
            ready.offer(next);
            promoted = true;
        } else if (mailbox.isDoneWith()) {
            mailboxes.drop(mailbox);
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
            sortFirst();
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
            needsThread = ready.peek() != null;
        }
        lock.unlock();
        if (needsThread) {
            onReady.run();
        }
    }
}

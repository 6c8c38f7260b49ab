package dev.sluice.internal.layer;

import dev.sluice.internal.wait.Waiters;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sorted tasks of one key, in order. {@link Mailroom} has the lock and the invariants. */
final class Mailbox {

    final Object token;
    boolean halted;

    /** Its share of the mailroom's count of tasks that wait in halted keys. */
    int dormantTasks;

    /** How many submitters wait for room for a task of this key. They keep the mailbox open. */
    int blockedSubmitters;

    /** Where they wait while this key is full. Volatile, since a worker signals it without the lock. */
    volatile @Nullable Waiters room;

    @Nullable
    MailboxList list;

    @Nullable
    Mailbox before;

    @Nullable
    Mailbox after;

    private @Nullable Entry first;
    private @Nullable Entry last;
    private int size;

    Mailbox(Object token) {
        this.token = token;
    }

    @Nullable
    Entry first() {
        return first;
    }

    /** An entry stays until its worker next takes the lock, but counts only until its body has run. */
    int pending() {
        int pending = size;
        for (Entry entry = first; entry != null && entry.isFinished(); entry = entry.next) {
            pending--;
        }
        return pending;
    }

    int waiting() {
        int waiting = size;
        for (Entry entry = first; entry != null && entry.claimed; entry = entry.next) {
            waiting--;
        }
        return waiting;
    }

    boolean canStart() {
        return !halted && first != null && !first.claimed;
    }

    boolean isUnused() {
        return first == null && !halted && blockedSubmitters == 0;
    }

    @Nullable
    Entry oldestWaiting() {
        Entry entry = first;
        while (entry != null && entry.claimed) {
            entry = entry.next;
        }
        return entry;
    }

    void addWaitingTo(List<Entry> entries) {
        for (Entry entry = oldestWaiting(); entry != null; entry = entry.next) {
            entries.add(entry);
        }
    }

    /** Called after a task of this key has stopped being pending. */
    void signalRoom() {
        Waiters waiters = room;
        if (waiters != null) {
            waiters.signal();
        }
    }

    void append(Entry entry) {
        entry.mailbox = this;
        entry.previous = last;
        if (last == null) {
            first = entry;
        } else {
            last.next = entry;
        }
        last = entry;
        size++;
    }

    void remove(Entry entry) {
        if (entry.previous == null) {
            first = entry.next;
        } else {
            entry.previous.next = entry.next;
        }
        if (entry.next == null) {
            last = entry.previous;
        } else {
            entry.next.previous = entry.previous;
        }
        entry.mailbox = null; // Its future may be kept for long, and must keep no other task alive.
        entry.previous = null;
        entry.next = null;
        size--;
    }
}

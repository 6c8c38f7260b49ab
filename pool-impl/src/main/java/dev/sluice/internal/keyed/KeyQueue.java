package dev.sluice.internal.keyed;

import dev.sluice.internal.wait.EventCount;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sorted tasks of one key, in order. {@link KeyScheduler} has the lock and the invariants. */
final class KeyQueue {

    final Object token;
    boolean halted;

    /** Its share of the mailroom's count of tasks that wait in halted keys. */
    int dormantTasks;

    /** How many submitters wait for room for a task of this key. They keep the mailbox open. */
    int blockedSubmitters;

    /** Where they wait while this key is full. Volatile, since a worker signals it without the lock. */
    volatile @Nullable EventCount room;

    @Nullable
    KeyQueueList list;

    @Nullable
    KeyQueue before;

    @Nullable
    KeyQueue after;

    private @Nullable KeyedTask first;
    private @Nullable KeyedTask last;
    private int size;

    KeyQueue(Object token) {
        this.token = token;
    }

    @Nullable
    KeyedTask first() {
        return first;
    }

    /** An entry stays until its worker next takes the lock, but counts only until its body has run. */
    int pending() {
        int pending = size;
        for (KeyedTask entry = first; entry != null && entry.isFinished(); entry = entry.next) {
            pending--;
        }
        return pending;
    }

    int waiting() {
        int waiting = size;
        for (KeyedTask entry = first; entry != null && entry.claimed; entry = entry.next) {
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
    KeyedTask oldestWaiting() {
        KeyedTask entry = first;
        while (entry != null && entry.claimed) {
            entry = entry.next;
        }
        return entry;
    }

    void addWaitingTo(List<KeyedTask> entries) {
        for (KeyedTask entry = oldestWaiting(); entry != null; entry = entry.next) {
            entries.add(entry);
        }
    }

    /** Called after a task of this key has stopped being pending. */
    void signalRoom() {
        EventCount waiters = room;
        if (waiters != null) {
            waiters.signal();
        }
    }

    void append(KeyedTask entry) {
        entry.keyQueue = this;
        entry.previous = last;
        if (last == null) {
            first = entry;
        } else {
            last.next = entry;
        }
        last = entry;
        size++;
    }

    void remove(KeyedTask entry) {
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
        entry.keyQueue = null; // Its future may be kept for long, and must keep no other task alive.
        entry.previous = null;
        entry.next = null;
        size--;
    }
}

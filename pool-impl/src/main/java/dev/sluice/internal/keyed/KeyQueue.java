package dev.sluice.internal.keyed;

import dev.sluice.internal.util.IntrusiveList;
import dev.sluice.internal.wait.EventCount;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tasks of one key, in order. Only the first can be claimed. It is guarded by the lock of {@link KeyQueues}. */
final class KeyQueue extends IntrusiveList.Node<KeyQueue> {

    final Object keyId;
    boolean halted;

    /** What failed. It is kept until another task has left, since a resume may have to be undone. */
    @Nullable
    RepeatableWork failedWork;

    /** This queue's part of {@link KeyQueues#haltedTasks}. */
    int haltedTasks;

    /** How many submitters wait for room for a task of this key. */
    int blockedSubmitters;

    /** Where they wait while this key is full. Volatile, since a worker signals it without the lock. */
    volatile @Nullable EventCount room;

    /** The list that holds this queue, if any does. */
    @Nullable
    IntrusiveList<KeyQueue> list;

    private @Nullable KeyedTask first;
    private @Nullable KeyedTask last;
    private int size;

    KeyQueue(Object keyId) {
        this.keyId = keyId;
    }

    @Nullable
    KeyedTask first() {
        return first;
    }

    /** Leaves out a finished task, which stays here until its worker next takes the lock. */
    int pending() {
        return first != null && first.isFinished() ? size - 1 : size;
    }

    int waiting() {
        return first != null && first.claimed ? size - 1 : size;
    }

    boolean canStart() {
        return !halted && first != null && !first.claimed;
    }

    boolean isUnused() {
        return first == null && !halted && blockedSubmitters == 0;
    }

    @Nullable
    KeyedTask firstWaiting() {
        return first != null && first.claimed ? first.next : first;
    }

    void addWaitingTo(List<KeyedTask> tasks) {
        for (KeyedTask task = firstWaiting(); task != null; task = task.next) {
            tasks.add(task);
        }
    }

    /** Wakes one submitter that waits for room in this key. It needs no lock. */
    void signalRoom() {
        EventCount waiters = room;
        if (waiters != null) {
            waiters.signal();
        }
    }

    void append(KeyedTask task) {
        task.keyQueue = this;
        task.previous = last;
        if (last == null) {
            first = task;
        } else {
            last.next = task;
        }
        last = task;
        size++;
    }

    /** Adds {@code task} ahead of all that are waiting. */
    void prepend(KeyedTask task) {
        KeyedTask after = firstWaiting();
        if (after == null) {
            append(task);
            return;
        }
        task.keyQueue = this;
        task.previous = after.previous;
        task.next = after;
        if (after.previous == null) {
            first = task;
        } else {
            after.previous.next = task;
        }
        after.previous = task;
        size++;
    }

    void remove(KeyedTask task) {
        if (task.previous == null) {
            first = task.next;
        } else {
            task.previous.next = task.next;
        }
        if (task.next == null) {
            last = task.previous;
        } else {
            task.next.previous = task.previous;
        }
        task.keyQueue = null; // Its future may be kept for long, and must keep no other task alive.
        task.work = null;
        failedWork = halted ? failedWork : null;
        task.previous = null;
        task.next = null;
        size--;
    }
}

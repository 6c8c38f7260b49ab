package dev.sluice.internal.keyed;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.queue.VirtualTime;
import dev.sluice.internal.util.IntrusiveList;
import dev.sluice.internal.wait.EventCount;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The tasks of one key, in order. Those that are claimed come first. It is guarded by the lock of {@link KeyQueues}. */
final class KeyQueue extends IntrusiveList.Node<KeyQueue> {

    final Object keyId;
    final VirtualTime.Account<KeyQueue> account = new VirtualTime.Account<>(this);
    boolean halted;

    /** Whether it is counted in {@link KeyQueues#activeKeys}. */
    boolean active;

    /** For its {@link KeyOrder}: whether the last task to start was a retry. */
    boolean lastWasRetry;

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
    private @Nullable KeyedTask firstWaiting;
    private @Nullable KeyedTask last;
    private int size;
    private int claimed;

    /** How many of the claimed tasks have finished. Where a key runs one task at a time, this may be left out. */
    private final @Nullable AtomicInteger finished;

    KeyQueue(Object keyId, boolean countsFinished) {
        finished = countsFinished ? new AtomicInteger() : null;
        this.keyId = keyId;
    }

    int size() {
        return size;
    }

    /** Leaves out finished tasks, which stay here until their workers next take the lock. */
    int pending() {
        if (finished != null) {
            return size - finished.get();
        }
        return first != null && first.isFinished() ? size - 1 : size;
    }

    /** For a queue that counts finished tasks. It needs no lock. */
    void onTaskFinished() {
        requireNonNull(finished).incrementAndGet();
        signalRoom();
    }

    int waiting() {
        return size - claimed;
    }

    boolean canStart(int threadsPerKey) {
        return !halted && firstWaiting != null && claimed < threadsPerKey;
    }

    boolean isUnused() {
        return first == null && !halted && blockedSubmitters == 0;
    }

    @Nullable
    KeyedTask firstWaiting() {
        return firstWaiting;
    }

    KeyedTask claimFirstWaiting() {
        KeyedTask task = requireNonNull(firstWaiting);
        task.claimed = true;
        firstWaiting = task.next;
        claimed++;
        return task;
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

    /** A task that is claimed already can be added only to an empty queue. */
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
        if (task.claimed) {
            claimed++;
        } else if (firstWaiting == null) {
            firstWaiting = task;
        }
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
        firstWaiting = task;
        size++;
    }

    void remove(KeyedTask task) {
        if (task.claimed) {
            claimed--;
            if (finished != null && task.isFinished()) {
                finished.decrementAndGet();
            }
        } else if (task == firstWaiting) {
            firstWaiting = task.next;
        }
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

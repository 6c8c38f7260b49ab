package dev.sluice.internal.keyed;

import dev.sluice.internal.util.IntrusiveList;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.wait.AdaptiveSpinner;
import dev.sluice.internal.wait.EventCount;
import dev.sluice.internal.wait.SpinParkLock;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The key queues of one executor, and the lock that guards them and their tasks. Use it as {@code try (KeyQueues locked
 * = queues.lock())}. Keys are known only by their {@linkplain KeyInterner ids}, so no users' code runs under the lock.
 *
 * <p>Invariants, which {@link #update} restores after each change to a key queue:
 *
 * <ol>
 *   <li>A key queue is in {@link #ready} if its first task can start. That of a halted key is in {@link
 *       #haltedWithTasks} if some of its tasks are waiting, and otherwise in {@link #haltedEmpty}.
 *   <li>A key queue exists only while it has a task or a blocked submitter, or is halted. It holds a reference to its id.
 * </ol>
 */
final class KeyQueues implements AutoCloseable {

    /** A key whose task has ended joins at the back, so keys share the workers. */
    final IntrusiveList<KeyQueue> ready = new IntrusiveList<>();

    // Two lists, so that a search for the tasks of halted keys does not pass every key that has ever failed.
    final IntrusiveList<KeyQueue> haltedWithTasks = new IntrusiveList<>();
    final IntrusiveList<KeyQueue> haltedEmpty = new IntrusiveList<>();

    private final ShrinkingMap<Object, KeyQueue> byId = new ShrinkingMap<>();
    private final Platform platform;
    private final KeyInterner ids;
    private final SpinParkLock lock;
    private final Runnable onReady;
    /** Written under the lock. The bound on permits reads it without. */
    private final AtomicLong haltedTasks;

    private int blockedSubmitters;
    private boolean becameReady;

    /** {@code onReady} is called after an unlock, if a key queue has become ready. It must not throw. */
    KeyQueues(AdaptiveSpinner spinner, KeyInterner ids, AtomicLong haltedTasks, Runnable onReady) {
        this.haltedTasks = haltedTasks;
        this.ids = ids;
        this.onReady = onReady;
        platform = spinner.platform();
        lock = new SpinParkLock(spinner);
    }

    KeyQueues lock() {
        lock.lock();
        return this;
    }

    /** Unlocks. */
    @Override
    public void close() {
        boolean needsWorker = false;
        if (becameReady) {
            becameReady = false;
            needsWorker = !ready.isEmpty();
        }
        lock.unlock();
        if (needsWorker) {
            onReady.run();
        }
    }

    // For a caller that holds the lock.

    @Nullable
    KeyQueue get(Object keyId) {
        return byId.isEmpty() ? null : byId.get(keyId);
    }

    /** If this runs out of memory, it has changed nothing. */
    KeyQueue getOrCreate(Object keyId) {
        KeyQueue queue = byId.get(keyId);
        if (queue == null) {
            queue = new KeyQueue(keyId);
            byId.put(keyId, queue);
            KeyInterner.retain(keyId);
        }
        return queue;
    }

    Collection<KeyQueue> all() {
        return byId.values();
    }

    /** How many tasks are waiting in halted keys. */
    long haltedTasks() {
        return haltedTasks.get();
    }

    void update(KeyQueue queue) {
        int halted = queue.halted ? queue.waiting() : 0;
        if (halted < queue.haltedTasks && blockedSubmitters > 0) {
            // The halted keys share one capacity. Those who are woken need the lock, and so will see the new count.
            haltedWithTasks.forEach(KeyQueue::signalRoom);
            haltedEmpty.forEach(KeyQueue::signalRoom);
        }
        if (halted != queue.haltedTasks) {
            haltedTasks.addAndGet(halted - queue.haltedTasks);
            queue.haltedTasks = halted;
        }
        moveToList(queue, listFor(queue));
        if (queue.isUnused()) {
            byId.remove(queue.keyId);
            ids.release(queue.keyId);
        }
    }

    private @Nullable IntrusiveList<KeyQueue> listFor(KeyQueue queue) {
        if (queue.halted) {
            return queue.haltedTasks > 0 ? haltedWithTasks : haltedEmpty;
        }
        return queue.canStart() ? ready : null;
    }

    private void moveToList(KeyQueue queue, @Nullable IntrusiveList<KeyQueue> list) {
        if (queue.list == list) {
            return;
        }
        if (queue.list != null) {
            queue.list.remove(queue);
        }
        queue.list = list;
        if (list != null) {
            list.add(queue);
            becameReady |= list == ready;
        }
    }

    // For submitters that wait under capacityPerKey. These take the lock themselves.

    /** Returns the key's queue, which keeps its {@link KeyQueue#room} until {@link #removeBlockedSubmitter}. */
    KeyQueue addBlockedSubmitter(Object keyId) {
        EventCount room = EventCount.plain(platform);
        try (KeyQueues locked = lock()) {
            KeyQueue queue = locked.getOrCreate(keyId);
            blockedSubmitters++;
            if (queue.blockedSubmitters++ == 0) {
                queue.room = room;
            }
            return queue;
        }
    }

    /** Never throws. */
    void removeBlockedSubmitter(KeyQueue queue) {
        try (KeyQueues locked = lock()) {
            blockedSubmitters--;
            if (--queue.blockedSubmitters == 0) {
                queue.room = null;
            }
            locked.update(queue);
        }
        queue.signalRoom(); // The signal that woke the caller may have stood for several places, or for a shutdown.
    }

    void wakeBlockedSubmitters() {
        try (KeyQueues locked = lock()) {
            locked.all().forEach(KeyQueue::signalRoom);
        }
    }
}

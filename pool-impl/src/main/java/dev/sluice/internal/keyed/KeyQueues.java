package dev.sluice.internal.keyed;

import dev.sluice.internal.queue.PairingHeap;
import dev.sluice.internal.util.IntrusiveList;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.wait.AdaptiveSpinner;
import dev.sluice.internal.wait.EventCount;
import dev.sluice.internal.wait.SpinParkLock;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The key queues of one executor, and the lock that guards them and their tasks. Use it as {@code try (KeyQueues locked
 * = queues.lock())}. Keys are known only by their {@linkplain KeyInterner ids}, so no users' code runs under the lock.
 *
 * <p>Invariants, which {@link #update} restores after each change to a key queue:
 *
 * <ol>
 *   <li>A key queue is in {@link #ready} and {@link #byRank} if one of its tasks can start. That of a halted key is in {@link
 *       #haltedWithTasks} if some of its tasks are waiting, and otherwise in {@link #haltedEmpty}.
 *   <li>A key queue exists only while it has a task or a blocked submitter, is halted, or is in {@link #remembered}. It
 *       holds a reference to its id.
 * </ol>
 */
final class KeyQueues implements AutoCloseable {

    /** In the order that they became ready. */
    final IntrusiveList<KeyQueue> ready = new IntrusiveList<>();

    private final PairingHeap<KeyQueue> byRank = new PairingHeap<>();

    /**
     * Keys that have no task but have used more than their share, while other keys have tasks. If they were forgotten, a key
     * that submits one long task after another would always be new, and go first.
     */
    private final PairingHeap<KeyQueue> remembered = new PairingHeap<>();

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

    private final KeyOrder order;
    private final boolean countsFinished;

    private int threadsPerKey = 1;
    private int activeKeys;
    private int blockedSubmitters;
    private boolean becameReady;

    /** {@code onReady} is called after an unlock, if a key queue has become ready. It must not throw. */
    KeyQueues(
            AdaptiveSpinner spinner,
            KeyInterner ids,
            KeyOrder order,
            boolean countsFinished,
            AtomicLong haltedTasks,
            Runnable onReady) {
        this.order = order;
        this.countsFinished = countsFinished;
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
            queue = new KeyQueue(keyId, countsFinished);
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

    /** How many keys have tasks and are not halted. */
    int activeKeys() {
        return activeKeys;
    }

    int threadsPerKey() {
        return threadsPerKey;
    }

    /** Adds a task, which may be running already. The caller must then {@link #update}. */
    void append(KeyQueue queue, KeyedTask task) {
        queue.append(task);
        order.onAdded(queue, task);
        if (task.claimed) {
            order.onStart(queue, task, false);
        }
    }

    /** Like {@link #append}, ahead of the key's waiting tasks. */
    void prepend(KeyQueue queue, KeyedTask task) {
        queue.prepend(task);
        order.onAdded(queue, task);
    }

    /** Claims a task of the key whose turn it is, if any key is ready. */
    @Nullable
    KeyedTask claim() {
        KeyQueue queue = byRank.first();
        if (queue == null) {
            return null;
        }
        KeyedTask task = queue.claimFirstWaiting();
        order.onStart(queue, task, true);
        moveToList(queue, null);
        rankAgain(queue);
        return task;
    }

    /** Removes a claimed task that has run for {@code nanos}. */
    void end(KeyQueue queue, KeyedTask task, long nanos) {
        order.onEnd(queue, task, nanos, activeKeys);
        queue.remove(task);
        rankAgain(queue);
    }

    private void rankAgain(KeyQueue queue) {
        queue.account.leave();
        update(queue);
    }

    void update(KeyQueue queue) {
        countHaltedTasks(queue);
        boolean active = queue.size() > 0 && !queue.halted;
        if (active != queue.active) {
            queue.active = active;
            activeKeys += active ? 1 : -1;
        }
        moveToList(queue, listFor(queue));
        moveToHeap(queue, queue.list == ready ? byRank : queue.isUnused() && isToRemember(queue) ? remembered : null);
        if (queue.isUnused() && !queue.account.isIn(remembered)) {
            forget(queue);
        }
        for (KeyQueue old = remembered.first(); old != null && !isToRemember(old); old = remembered.first()) {
            old.account.leave();
            forget(old);
        }
    }

    private boolean isToRemember(KeyQueue queue) {
        return activeKeys > 0 && order.hasUsedMore(queue);
    }

    private void forget(KeyQueue queue) {
        byId.remove(queue.keyId);
        ids.release(queue.keyId);
    }

    private void moveToHeap(KeyQueue queue, @Nullable PairingHeap<KeyQueue> heap) {
        if (heap == null) {
            queue.account.leave();
        } else if (!queue.account.isIn(heap)) {
            heap.put(queue.account, order.rank(queue));
        }
    }

    private void countHaltedTasks(KeyQueue queue) {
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
    }

    private @Nullable IntrusiveList<KeyQueue> listFor(KeyQueue queue) {
        if (queue.halted) {
            return queue.haltedTasks > 0 ? haltedWithTasks : haltedEmpty;
        }
        return queue.canStart(threadsPerKey) ? ready : null;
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

    // These take the lock themselves.

    /** {@code latest} is read under the lock, so that of two changes at once the later one stays. */
    void setThreadsPerKey(IntSupplier latest) {
        try (KeyQueues locked = lock()) {
            int threads = latest.getAsInt();
            if (threads != threadsPerKey) {
                List<KeyQueue> withTasks =
                        all().stream().filter(queue -> queue.size() > 0).toList();
                threadsPerKey = threads;
                for (int i = 0; i < withTasks.size(); i++) { // An iterator could run out of memory.
                    locked.update(withTasks.get(i));
                }
            }
        }
    }

    /** Returns the key's queue, which keeps its {@link KeyQueue#room} until {@link #removeBlockedSubmitter}. */
    KeyQueue addBlockedSubmitter(Object keyId) {
        EventCount room = EventCount.plain(platform);
        try (KeyQueues locked = lock()) {
            KeyQueue queue = locked.getOrCreate(keyId);
            blockedSubmitters++;
            if (queue.blockedSubmitters++ == 0) {
                queue.room = room;
            }
            locked.update(queue);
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
            if (blockedSubmitters > 0) {
                locked.all().forEach(KeyQueue::signalRoom);
            }
        }
    }
}

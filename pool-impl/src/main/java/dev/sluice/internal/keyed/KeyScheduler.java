package dev.sluice.internal.keyed;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.sluice.internal.queue.SegmentedQueue;
import dev.sluice.internal.util.PaddedLong;
import dev.sluice.internal.wait.AdaptiveSpinner;
import dev.sluice.internal.wait.ContentionBackoff;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which task may start, so that each key starts its tasks in order, and runs no more at once than it may.
 *
 * <p>Tasks wait in their {@link KeyQueue}, or in one {@link #incoming} queue for all keys. Submitters add to that without
 * the lock, and one worker at a time runs its first task in place. So a stream of short tasks needs no key queues, which
 * would cost more than the tasks. Tasks are <em>distributed</em> from there to their key queues when a second worker
 * looks for a task, after slow tasks, and to answer a question about one key.
 *
 * <p>Invariants, under the lock:
 *
 * <ol>
 *   <li>A key's tasks are, in order, those in its key queue and then those in the incoming queue.
 *   <li>A task stays in its place while it runs. Either it is at the front of its key queue; or it is first in the incoming
 *       queue, and its key has no key queue.
 *   <li>Each task in the incoming queue holds a reference to its id.
 *   <li>A step allocates before it changes anything, so running out of memory leaves these invariants true.
 * </ol>
 */
@SuppressWarnings("try") // Some methods hold the lock only for the sake of those that they call.
final class KeyScheduler {

    /** The most tasks that a worker distributes in search of one to start. It bounds how long the lock is held. */
    static final int MAX_SEARCH = 256;

    /** Slow tasks pay for distributing one task with this much of their time, so a default capacity takes 27 ms. */
    static final int NANOS_PER_DISTRIBUTED_TASK = 400;

    /**
     * Each task that ends adds this many nanoseconds to an allowance for noise, up to {@link #MOST_NOISE}. Only time beyond that
     * counts as slow. Otherwise a wait for the lock or for a processor would, and the distributing would cause more such waits.
     */
    static final int NOISE_PER_TASK = 1_000;

    private static final int MOST_NOISE = 20_000_000;

    /** A worker that takes a contended lock this often in one time slice spends more on the lock than on its tasks. */
    static final int MANY_ENDS = 16;

    private final SegmentedQueue<KeyedTask> incoming;
    private final KeyQueues queues;
    private final KeyInterner ids;
    private final ContentionBackoff backoff;

    /** Calls of {@link #end}. Written under the lock, and read opaquely, since only the back-off depends on it. */
    private final PaddedLong ends = new PaddedLong();

    /** The value of {@link #ends} up to which the allowance for noise has been spent. Guarded by the lock. */
    private long endsSpent;

    KeyScheduler(SegmentedQueue<KeyedTask> incoming, KeyQueues queues, KeyInterner ids, AdaptiveSpinner spinner) {
        this.incoming = incoming;
        this.queues = queues;
        this.ids = ids;
        backoff = new ContentionBackoff(spinner, this::ends);
    }

    /** Takes no lock. The caller must then ask for a worker. */
    void addIncoming(KeyedTask task) {
        KeyInterner.retain(task.keyId);
        try {
            incoming.offer(task);
        } catch (Throwable thrown) {
            ids.release(task.keyId);
            throw thrown;
        }
    }

    /** Removes a task that has not started. Returns false if another thread has taken it. It never throws. */
    boolean remove(KeyedTask task) {
        try (KeyQueues locked = queues.lock()) {
            if (task.claimed) {
                return false;
            }
            KeyQueue queue = task.keyQueue;
            if (queue == null) {
                boolean removed = incoming.remove(task);
                if (removed) {
                    onLeftIncoming(task);
                }
                return removed;
            }
            if (task.isRetry) { // Or the failed task would be skipped.
                queue.halted = true;
                queue.failedWork = task.work;
            }
            queue.remove(task);
            locked.update(queue);
            queue.signalRoom();
            return true;
        }
    }

    // Starting and ending.

    /** Whether a task may be able to start. It takes no lock, and never throws. */
    boolean hasTask() {
        KeyedTask first = incoming.peek();
        // A stale read of the claim can only give a wrong yes. If the first task has left meanwhile, a size of 1 is
        // another task, which the second peek finds.
        return (first != null && (!first.claimed || incoming.size() > 1 || incoming.peek() != first))
                || !queues.ready.isEmpty();
    }

    /** Claims a task for the caller to run, if it finds one that can start. */
    @Nullable
    KeyedTask start() {
        try (KeyQueues locked = queues.lock()) {
            return claimNext();
        }
    }

    /** Removes the task that the caller has run for {@code nanos}, and may then {@link #start}. It never throws. */
    @Nullable
    KeyedTask end(KeyedTask done, long nanos, boolean startAnother) {
        try (KeyQueues locked = queues.lock()) {
            KeyQueue queue = done.keyQueue;
            if (queue == null) {
                removeFirstIncoming(done); // Invariant 2.
            } else {
                locked.end(queue, done, nanos);
            }
            ends.setOpaque(ends() + 1);
            try {
                return startAnother ? claimNext() : null;
            } catch (OutOfMemoryError e) {
                return null; // The next start tries again.
            }
        }
    }

    private @Nullable KeyedTask claimNext() {
        for (int distributed = 0; distributed < MAX_SEARCH; distributed++) {
            KeyedTask ready = queues.claim();
            if (ready != null) {
                return ready;
            }
            KeyedTask first = incoming.peek();
            if (first == null) {
                return null;
            }
            if (!first.claimed && queues.get(first.keyId) == null) {
                first.claimed = true;
                return first;
            }
            distributeFirst(first);
        }
        return null;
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

    // Waiting tasks.

    int pending(Object keyId) {
        try (KeyQueues locked = queues.lock()) {
            distribute(Long.MAX_VALUE);
            KeyQueue queue = locked.get(keyId);
            return queue == null ? 0 : queue.pending();
        }
    }

    @Nullable
    KeyedTask firstWaiting(Object keyId) {
        try (KeyQueues locked = queues.lock()) {
            distribute(Long.MAX_VALUE);
            KeyQueue queue = locked.get(keyId);
            return queue == null ? null : queue.firstWaiting();
        }
    }

    /** A new list of the tasks that have not started, in order within each key. */
    List<KeyedTask> waiting() {
        List<KeyedTask> tasks = new ArrayList<>();
        try (KeyQueues locked = queues.lock()) {
            locked.all().forEach(queue -> queue.addWaitingTo(tasks));
            waitingIncoming().forEach(tasks::add);
        }
        return tasks;
    }

    /** The tasks that may have waited longest, apart from those that are behind a running task in a key queue. */
    List<KeyedTask> oldest() {
        List<KeyedTask> tasks = new ArrayList<>();
        waitingIncoming().findFirst().ifPresent(tasks::add);
        try (KeyQueues locked = queues.lock()) {
            Optional.ofNullable(locked.ready.first())
                    .map(KeyQueue::firstWaiting)
                    .ifPresent(tasks::add);
            locked.haltedWithTasks.forEach(
                    queue -> Optional.ofNullable(queue.firstWaiting()).ifPresent(tasks::add));
        }
        return tasks;
    }

    private Stream<KeyedTask> waitingIncoming() {
        return Streams.stream(incoming.cursor()).filter(task -> !task.claimed);
    }

    // Distributing.

    /**
     * Distributes after tasks that took {@code nanos}, so that no key waits behind the whole backlog of a slow one. The
     * amount is in proportion to that time.
     */
    void distributeAfterSlowTasks(long nanos) {
        try (KeyQueues locked = queues.lock()) {
            long allowance = Math.min((ends() - endsSpent) * NOISE_PER_TASK, MOST_NOISE);
            endsSpent = ends() - Math.max(0, allowance - nanos) / NOISE_PER_TASK;
            distribute((nanos - allowance) / NANOS_PER_DISTRIBUTED_TASK);
        } catch (OutOfMemoryError e) {
            // The rest still run, in the order that they came.
        }
    }

    private void distribute(long maxTasks) {
        for (long left = Math.min(maxTasks, incoming.size()); left > 0; left--) {
            distributeFirst(requireNonNull(incoming.peek()));
        }
    }

    private void distributeFirst(KeyedTask first) {
        KeyQueue queue = queues.getOrCreate(first.keyId);
        removeFirstIncoming(first);
        queues.append(queue, first);
        queues.update(queue);
    }

    private void removeFirstIncoming(KeyedTask first) {
        incoming.takeFirstLocked(first);
        onLeftIncoming(first);
    }

    private void onLeftIncoming(KeyedTask task) {
        task.forgetSlot(); // The task may live long, and must not keep its segment alive.
        ids.release(task.keyId);
    }
}

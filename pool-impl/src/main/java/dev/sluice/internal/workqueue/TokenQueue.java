package dev.sluice.internal.workqueue;

import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.executor.PoolSignals;
import dev.sluice.internal.executor.Recovery;
import dev.sluice.internal.queue.BlockingSegmentedQueue;
import dev.sluice.internal.queue.Cursor;
import dev.sluice.internal.queue.SegmentedQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The tokens of {@link WorkSource}s, which wait among the tasks in the pool's built-in queue. A token takes no capacity,
 * so it is never rejected, but like a task it uses one worker's credit. Users of the queue do not see it.
 *
 * <p>A source has at most one token out. Tokens are taken in order, with three exceptions: that of a timer which was
 * due before the first task arrived, one that a worker was started for, and one that its source adds ahead of the queue. The
 * worker that takes one may still give the turn to another source: see {@link TokenOrder}.
 */
public final class TokenQueue {

    private final BlockingSegmentedQueue<Runnable> queue;
    private final SegmentedQueue<Runnable> slots;
    private final PoolControl control;
    private final PoolSignals signals;
    private final Recovery recovery;
    private final TokenOrder order;

    /** Raised before a token is queued, and lowered after it has been taken. */
    private final AtomicInteger count = new AtomicInteger();

    /** A token that may still be queued. It saves a worker that is started for one from searching the queue. */
    private volatile @Nullable WorkSource newest;

    /** The source of the pool's timers, if it has any. Set before any worker starts. */
    private @Nullable WorkSource timers;

    private volatile boolean ordersTimers;

    /** Sources whose tokens are to be taken first. One that has been taken in order meanwhile is skipped. */
    private final Queue<WorkSource> ahead = new ConcurrentLinkedQueue<>();

    /** Spares most pools a look at that queue for each task. */
    private volatile boolean hasHadAhead;

    TokenQueue(BlockingSegmentedQueue<Runnable> queue, PoolControl control, PoolSignals signals, Recovery recovery) {
        this.queue = queue;
        this.control = control;
        this.signals = signals;
        this.recovery = recovery;
        slots = queue.slots();
        order = new TokenOrder(slots.spinner());
    }

    // For sources.

    /** Queues the token, and sees to it that a worker comes. It never throws: recovery replaces a token that is lost. */
    public void add(WorkSource source, boolean aheadOfQueue) {
        boolean otherTokens = count.incrementAndGet() > 1;
        if (source != timers) {
            order.onQueuing(source, otherTokens);
        }
        long seen = control.get();
        boolean canGrow = control.isBelowLimit(seen);
        if (canGrow) {
            newest = source;
        }
        try {
            queue.offer(source, position -> true);
        } catch (Error noMemory) {
            onLost(source);
            return;
        }
        if (aheadOfQueue) {
            moveAhead(source);
        }
        if (canGrow || !control.isUnchangedSince(seen)) { // A worker may have retired without seeing the token.
            signals.startWorkersIfNeeded();
        }
    }

    private void moveAhead(WorkSource source) {
        try {
            ahead.add(source);
            hasHadAhead = true;
        } catch (Error noMemory) {
            // The token is taken in order.
        }
    }

    /** Whether a token would stay queued for now, because there is no worker or the pool is paused. */
    public boolean isUnattended() {
        return control.workers() == 0 || control.isPaused();
    }

    /** Takes the token back. Returns false if it is not queued. */
    public boolean remove(WorkSource source) {
        if (!slots.remove(source)) {
            return false;
        }
        onTaken(source);
        source.onTokenRemoved();
        signals.capacityFreed();
        return true;
    }

    /** How many of the pool's own tasks are queued. */
    public long poolTasks() {
        return queue.size();
    }

    public boolean hasTokens() {
        return count() > 0;
    }

    public TokenOrder order() {
        return order;
    }

    /** Whether the first element of the queue is one of the pool's own tasks. */
    public boolean startsWithTask() {
        Runnable first = slots.peek();
        return first != null && !(first instanceof WorkSource);
    }

    /** Whether the first element of the queue is the token of another source. */
    public boolean startsWithTokenOtherThan(WorkSource source) {
        return slots.peek() instanceof WorkSource first && first != source;
    }

    /** Whether the queue holds anything but this source's token. */
    public boolean hasOtherThan(WorkSource source) {
        Runnable first = slots.peek();
        return first != null && (first != source || slots.size() > 1);
    }

    /** When the first element was queued. It is known only after {@link #orderTimersAmongTasks}. */
    public long firstEnqueueTime() {
        return slots.firstEnqueueTime();
    }

    /** Has workers ask this source whether it {@linkplain WorkSource#isOverdue is overdue}, before each task. */
    public void setTimers(WorkSource source) {
        timers = source;
    }

    /** Starts to record enqueue times, so that a timer can be compared with a task. Until then they are not needed. */
    public void orderTimersAmongTasks() {
        if (!ordersTimers) {
            synchronized (this) {
                slots.setRecordingTimes(true);
                ordersTimers = true;
            }
        }
    }

    /** An unbounded queue for a source's own tasks, otherwise set up like the pool's. */
    public <E> SegmentedQueue<E> newTaskQueue() {
        return slots.newUnbounded();
    }

    // For workers.

    /** Takes any token out of order, for a free worker. Returns null if there is none. */
    public @Nullable WorkSource takeAny() {
        WorkSource hint = newest;
        if (hint != null && takeOutOfOrder(hint)) {
            return hint;
        }
        for (Cursor<Runnable> cursor = slots.cursor(); count() > 0 && cursor.hasNext(); ) {
            if (cursor.next() instanceof WorkSource source && takeOutOfOrder(source)) {
                return source;
            }
        }
        return null;
    }

    /** Called by whoever has taken a token out of the queue, before the source can add another. */
    public void onTaken(WorkSource source) {
        source.forgetSlot();
        if (newest == source) {
            newest = null;
        }
        count.decrementAndGet();
    }

    // For the adapter.

    int count() {
        return count.get();
    }

    @Nullable
    WorkSource takeAheadOfQueue() {
        WorkSource source = timers;
        if (source != null && source.isOverdue() && takeOutOfOrder(source)) {
            return source;
        }
        do {
            source = hasHadAhead ? ahead.poll() : null;
        } while (source != null && !takeOutOfOrder(source));
        return source;
    }

    /** A poll uses up the worker's credit, and a removal does not, so this revokes it. */
    private boolean takeOutOfOrder(WorkSource source) {
        boolean taken = queue.remove(source);
        if (taken) {
            queue.revokeCredit();
        }
        return taken;
    }

    void onLost(WorkSource source) {
        onTaken(source);
        source.onTokenRemoved();
        recovery.request();
    }

    synchronized void setTiming(boolean on) {
        slots.setRecordingTimes(on || ordersTimers);
    }
}

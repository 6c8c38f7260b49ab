package dev.sluice.internal.workqueue;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.task.Wrapper;
import java.util.AbstractQueue;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A view of a queue that orders its elements by looking at them, such as a {@code PriorityBlockingQueue}. That queue
 * holds each task as its user submitted it. The <em>wrapper</em> that is to run in its place, such as its future, waits
 * in a {@link WrapperIndex}.
 *
 * <p>A wrapper is added and removed together with its element, under the lock. The exception is the one taker that may
 * block in the user's queue, which claims its wrapper afterwards. So while there is no such taker, a wrapper without an
 * element is an <em>orphan</em>: the user has taken its task out of the queue. Its future is cancelled.
 */
@SuppressWarnings("CollectionIncompatibleType") // IdentityProbe.
public final class UnwrappingPriorityQueue extends AbstractQueue<Runnable> implements BlockingQueue<Runnable> {

    private final BlockingQueue<Object> ordering;
    private final WrapperIndex wrappers = new WrapperIndex();

    /** A monitor, since waiting for one allocates nothing. */
    private final Object lock = new Object();

    /** Held by the taker that may block. */
    private final ReentrantLock takerLock = new ReentrantLock();

    /** Whether that taker may have an element whose wrapper it has yet to claim. Guarded by the lock. */
    private boolean takerIsWaiting;

    @SuppressWarnings(
            "unchecked") // It will hold Callables too. Only its comparator can tell, and offer() explains that.
    private UnwrappingPriorityQueue(BlockingQueue<Runnable> ordering) {
        this.ordering = (BlockingQueue<Object>) (BlockingQueue<?>) ordering;
    }

    /** {@code queue} itself, unless it is of a kind that looks at its elements. */
    public static BlockingQueue<Runnable> ifNeeded(BlockingQueue<Runnable> queue) {
        return queue instanceof PriorityBlockingQueue || (Object) queue instanceof DelayQueue
                ? new UnwrappingPriorityQueue(queue)
                : queue;
    }

    /** The queue that its user gave, whether or not the pool sees it through one of these. */
    @SuppressWarnings("unchecked")
    public static BlockingQueue<Runnable> given(BlockingQueue<Runnable> queue) {
        return queue instanceof UnwrappingPriorityQueue view
                ? (BlockingQueue<Runnable>) (BlockingQueue<?>) view.ordering
                : queue;
    }

    /** The user's task; but its wrapper where that is a Callable and the comparator takes only Runnables. */
    private Object elementFor(Runnable queued) {
        Object task = Wrapper.unwrap(queued);
        try {
            return checkOrderable(task);
        } catch (ClassCastException e) {
            if (task instanceof Runnable) {
                throw e;
            }
            return checkOrderable(queued);
        }
    }

    /** An empty heap takes anything without comparing it, and would then reject every task that came after. */
    @SuppressWarnings({"unchecked", "SelfComparison"})
    private Object checkOrderable(Object element) {
        var unused = ordering instanceof PriorityBlockingQueue<Object> heap && heap.comparator() != null
                ? heap.comparator().compare(element, element)
                : ((Comparable<Object>) element).compareTo(element);
        return element;
    }

    @Override
    public boolean offer(Runnable queued) {
        cancelOrphans();
        try {
            Object task = elementFor(queued);
            return locked(() -> {
                wrappers.add(task, queued); // First, since it allocates, and an element must not be taken without it.
                boolean added = false;
                try {
                    added = ordering.offer(task);
                    return added;
                } finally {
                    if (!added) {
                        wrappers.remove(task, queued);
                    }
                }
            });
        } catch (RejectedExecutionException e) {
            throw e; // A subclass of the queue has rejected the task itself.
        } catch (RuntimeException e) {
            throw new RejectedExecutionException(
                    "the task is a " + Wrapper.unwrap(queued).getClass().getName() + ", which the pool's "
                            + ordering.getClass().getName() + " cannot order. Submit tasks of a type that it can"
                            + " compare, or build the pool with priorities() in place of that queue.",
                    e);
        }
    }

    @Override
    public boolean offer(Runnable queued, long timeout, TimeUnit unit) throws InterruptedException {
        if (offer(queued)) {
            return true;
        }
        unit.sleep(timeout); // Only a subclass is ever full, and it cannot be waited on under the lock.
        return offer(queued);
    }

    @Override
    public void put(Runnable queued) throws InterruptedException {
        boolean added = false;
        while (!added) {
            added = offer(queued, 1, MILLISECONDS);
        }
    }

    @Override
    public @Nullable Runnable poll() {
        cancelOrphans();
        return this.<@Nullable Runnable>locked(() -> wrappers.claim(ordering.poll()));
    }

    @Override
    public @Nullable Runnable poll(long timeout, TimeUnit unit) throws InterruptedException {
        long start = System.nanoTime();
        long nanos = unit.toNanos(timeout);
        return takerLock.tryLock(nanos, NANOSECONDS)
                ? awaitAsTaker(() -> ordering.poll(Math.max(0, nanos) - (System.nanoTime() - start), NANOSECONDS))
                : null;
    }

    @Override
    public Runnable take() throws InterruptedException {
        takerLock.lockInterruptibly();
        return requireNonNull(awaitAsTaker(ordering::take));
    }

    private interface Wait {
        @Nullable
        Object element() throws InterruptedException;
    }

    /** Called with the takers' lock held, and unlocks it. */
    private @Nullable Runnable awaitAsTaker(Wait wait) throws InterruptedException {
        Object task = null;
        Runnable claimed;
        List<Runnable> orphans;
        try {
            var unused = locked(() -> takerIsWaiting = true);
            task = wait.element();
        } finally {
            try {
                synchronized (lock) {
                    takerIsWaiting = false;
                    orphans = orphansBeside(task); // First, or the taker could claim an orphan of the same task.
                    claimed = wrappers.claim(task);
                }
            } finally {
                takerLock.unlock();
            }
            cancel(orphans);
        }
        return claimed;
    }

    private List<Runnable> orphansBeside(@Nullable Object inHand) {
        try {
            return wrappers.removeOrphans(ordering, inHand);
        } catch (Error noMemory) { // The element in hand must not be lost. They will be found next time.
            return List.of();
        }
    }

    void cancelOrphans() {
        cancel(locked(() -> takerIsWaiting ? List.<Runnable>of() : wrappers.removeOrphans(ordering, null)));
    }

    /** Whoever took these tasks out got them without their futures, and so could not end those. */
    private static void cancel(List<Runnable> orphans) {
        for (int i = 0; i < orphans.size(); i++) {
            QueuedTasks.cancelRemoved(orphans.get(i));
        }
    }

    @Override
    public @Nullable Runnable peek() {
        return this.<@Nullable Runnable>locked(() -> wrappers.peek(ordering.peek()));
    }

    /** Only the pool sees this view, and it always asks with an {@link IdentityProbe}. */
    @Override
    public boolean remove(Object probe) {
        Runnable queued = (Runnable) ((IdentityProbe) probe).element();
        return locked(() -> {
            Object task = wrappers.elementOf(queued);
            if (task == null || !ordering.remove(new IdentityProbe(task))) {
                return false;
            }
            wrappers.remove(task, queued);
            return true;
        });
    }

    @Override
    public Iterator<Runnable> iterator() {
        List<Runnable> snapshot = locked(() -> wrappers.inPlaceOf(ordering.toArray()));
        Iterator<Runnable> elements = snapshot.iterator();
        return new Iterator<>() {
            private @Nullable Runnable last;

            @Override
            public boolean hasNext() {
                return elements.hasNext();
            }

            @Override
            public Runnable next() {
                last = elements.next();
                return last;
            }

            @Override
            public void remove() {
                checkState(last != null, "call next() before remove()");
                UnwrappingPriorityQueue.this.remove(new IdentityProbe(last));
            }
        };
    }

    @Override
    public int drainTo(Collection<? super Runnable> target) {
        return drainTo(target, Integer.MAX_VALUE);
    }

    @Override
    public int drainTo(Collection<? super Runnable> target, int maxElements) {
        int drained = 0;
        for (Runnable task; drained < maxElements && (task = poll()) != null; drained++) {
            target.add(task);
        }
        return drained;
    }

    @Override
    public int size() {
        return ordering.size();
    }

    @Override
    public int remainingCapacity() {
        return ordering.remainingCapacity();
    }

    private <T extends @Nullable Object> T locked(Supplier<T> action) {
        synchronized (lock) {
            return action.get();
        }
    }
}

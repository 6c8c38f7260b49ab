package dev.sluice.internal.pool;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.internal.task.Wrapper;
import java.util.AbstractQueue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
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
 * holds each task as its user submitted it, while the future or wrapper that is to run in its place waits here.
 *
 * <p>A task may be submitted more than once, so it has a list of stand-ins. Under the lock, one is added or removed
 * together with an element. A taker comes for its stand-in only after it has the element, so none is ever short.
 */
@SuppressWarnings("CollectionIncompatibleType") // SameAs.
public final class OrderedByTask extends AbstractQueue<Runnable> implements BlockingQueue<Runnable> {

    private final BlockingQueue<Object> ordering;
    private final IdentityHashMap<Object, Deque<Runnable>> standIns = new IdentityHashMap<>();
    private final ReentrantLock lock = new ReentrantLock();

    @SuppressWarnings(
            "unchecked") // It will hold Callables too. Only its comparator can tell, and offer() explains that.
    private OrderedByTask(BlockingQueue<Runnable> ordering) {
        this.ordering = (BlockingQueue<Object>) (BlockingQueue<?>) ordering;
    }

    /** {@code queue} itself, unless it is of a kind that looks at its elements. */
    public static BlockingQueue<Runnable> ifNeeded(BlockingQueue<Runnable> queue) {
        return queue instanceof PriorityBlockingQueue || (Object) queue instanceof DelayQueue
                ? new OrderedByTask(queue)
                : queue;
    }

    /** The queue that its user gave, whether or not the pool sees it through one of these. */
    @SuppressWarnings("unchecked")
    public static BlockingQueue<Runnable> given(BlockingQueue<Runnable> queue) {
        return queue instanceof OrderedByTask view ? (BlockingQueue<Runnable>) (BlockingQueue<?>) view.ordering : queue;
    }

    /** The user's task; but its stand-in where that is a Callable and the comparator takes only Runnables. */
    private Object elementFor(Runnable queued) {
        Object task = Wrapper.unwrap(queued);
        if (!(task instanceof Runnable)
                && ordering instanceof PriorityBlockingQueue<Object> heap
                && heap.comparator() != null) {
            try {
                var unused = heap.comparator().compare(task, task);
            } catch (ClassCastException e) {
                return queued;
            }
        }
        return task;
    }

    @Override
    public boolean offer(Runnable queued) {
        Object task = elementFor(queued);
        return locked(() -> {
            try {
                if (!ordering.offer(task)) {
                    return false;
                }
            } catch (ClassCastException e) {
                throw new RejectedExecutionException(
                        "the task is a " + task.getClass().getName() + ", which the pool's "
                                + ordering.getClass().getName() + " cannot order. Submit tasks of a type that it can"
                                + " compare, or build the pool with priorities() in place of that queue.",
                        e);
            }
            return standIns.computeIfAbsent(task, none -> new ArrayDeque<>(1)).add(queued);
        });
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
        return claim(ordering.poll());
    }

    @Override
    public @Nullable Runnable poll(long timeout, TimeUnit unit) throws InterruptedException {
        return claim(ordering.poll(timeout, unit));
    }

    @Override
    public Runnable take() throws InterruptedException {
        return requireNonNull(claim(ordering.take()));
    }

    @Override
    public @Nullable Runnable peek() {
        return this.<@Nullable Runnable>locked(() -> {
            Object task = ordering.peek();
            return task == null
                    ? null
                    : standIns.containsKey(task) ? standIns.get(task).peek() : (Runnable) task;
        });
    }

    /** An element with no stand-in was put straight into the queue by its user, and stands for itself. */
    private @Nullable Runnable claim(@Nullable Object task) {
        return task == null
                ? null
                : locked(() -> standIns.containsKey(task)
                        ? release(task, standIns.get(task).element())
                        : (Runnable) task);
    }

    private Runnable release(Object task, Runnable queued) {
        Deque<Runnable> waiting = standIns.get(task);
        if (waiting != null && waiting.remove(new SameAs(queued)) && waiting.isEmpty()) {
            standIns.remove(task);
        }
        return queued;
    }

    @Override
    public boolean remove(@Nullable Object wanted) {
        return locked(() -> {
            // Past this view only by identity, which is how the pool asks, or else by looking at every element.
            Runnable queued = wanted instanceof SameAs same
                    ? (Runnable) same.element()
                    : stream()
                            .filter(element -> Objects.equals(wanted, element))
                            .findFirst()
                            .orElse(null);
            if (queued == null) {
                return false;
            }
            Object task = standIns.containsKey(queued) ? queued : Wrapper.unwrap(queued);
            Deque<Runnable> waiting = standIns.get(task);
            boolean here = waiting == null ? task == queued : waiting.contains(new SameAs(queued));
            if (!here || !ordering.remove(new SameAs(task))) {
                return false;
            }
            release(task, queued);
            return true;
        });
    }

    @Override
    public Iterator<Runnable> iterator() {
        List<Runnable> snapshot = locked(() -> {
            IdentityHashMap<Object, Iterator<Runnable>> unlisted = new IdentityHashMap<>();
            standIns.forEach((task, waiting) -> unlisted.put(task, waiting.iterator()));
            return ordering.stream()
                    .map(task ->
                            unlisted.containsKey(task) && unlisted.get(task).hasNext()
                                    ? unlisted.get(task).next()
                                    : (Runnable) task)
                    .toList();
        });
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
                OrderedByTask.this.remove(new SameAs(last));
            }
        };
    }

    @Override
    public int drainTo(Collection<? super Runnable> target) {
        return drainTo(target, Integer.MAX_VALUE);
    }

    @Override
    public int drainTo(Collection<? super Runnable> target, int maxElements) {
        List<Object> tasks = new ArrayList<>();
        ordering.drainTo(tasks, maxElements);
        tasks.forEach(task -> target.add(claim(task)));
        return tasks.size();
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
        lock.lock();
        try {
            return action.get();
        } finally {
            lock.unlock();
        }
    }
}

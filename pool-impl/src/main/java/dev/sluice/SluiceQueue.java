package dev.sluice;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ForwardingIterator;
import com.google.common.primitives.Ints;
import dev.sluice.internal.queue.BlockingSegmentedQueue;
import dev.sluice.internal.queue.Cursor;
import dev.sluice.internal.queue.SegmentedQueue;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.StackSpace;
import java.util.AbstractQueue;
import java.util.Collection;
import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A first-in, first-out {@link BlockingQueue} that offers and polls without a lock. Its capacity is exact, and its
 * memory follows what it holds, not what it could hold.
 *
 * <p>With a capacity of 0 it hands elements over directly: an offer succeeds only if a consumer is waiting for it.
 * Iterators are weakly consistent. Null is not allowed.
 *
 * @param <E> the type of the elements
 */
public final class SluiceQueue<E> extends AbstractQueue<E> implements BlockingQueue<E> {

    private final BlockingSegmentedQueue<E> inner;

    /** Makes a queue that holds at most {@code capacity} elements. {@code Integer.MAX_VALUE} means no bound. */
    public SluiceQueue(int capacity) {
        this(capacity, SegmentedQueue.LONGEST_SEGMENT, Platform.system());
    }

    SluiceQueue(int capacity, int longestSegment, Platform platform) {
        checkArgument(
                capacity >= 0,
                "capacity is %s, but must not be negative. Use 0 for direct hand-off, or SluiceQueue.unbounded().",
                capacity);
        inner = new BlockingSegmentedQueue<>(capacity, longestSegment, platform);
    }

    /** Makes a queue with no bound. */
    public static <E> SluiceQueue<E> unbounded() {
        return new SluiceQueue<>(Integer.MAX_VALUE);
    }

    /** The inside of {@code queue}, if it is a {@code SluiceQueue} that no other pool has. */
    static <E> @Nullable BlockingSegmentedQueue<E> claim(BlockingQueue<E> queue) {
        return queue instanceof SluiceQueue<E> own && own.inner.claim() ? own.inner : null;
    }

    /** How many elements {@code queue} can hold, as far as it will say. */
    static int capacityOf(BlockingQueue<?> queue) {
        return queue instanceof SluiceQueue<?> own
                ? own.inner.slots().capacity()
                : Ints.saturatedCast((long) queue.remainingCapacity() + queue.size());
    }

    @Override
    public boolean offer(E element) {
        StackSpace.check();
        return inner.offer(requireNonNull(element));
    }

    @Override
    public boolean offer(E element, long timeout, TimeUnit unit) throws InterruptedException {
        requireNonNull(element);
        return inner.offer(element, nanosUnlessInterrupted(timeout, unit));
    }

    @Override
    public void put(E element) throws InterruptedException {
        offer(element, Platform.FOREVER, TimeUnit.NANOSECONDS);
    }

    @Override
    public @Nullable E poll() {
        StackSpace.check();
        return reportRemoval(inner.poll());
    }

    @Override
    public @Nullable E poll(long timeout, TimeUnit unit) throws InterruptedException {
        return reportRemoval(inner.poll(nanosUnlessInterrupted(timeout, unit)));
    }

    @Override
    public E take() throws InterruptedException {
        return requireNonNull(poll(Platform.FOREVER, TimeUnit.NANOSECONDS));
    }

    @Override
    public @Nullable E peek() {
        return inner.peek();
    }

    @Override
    public boolean isEmpty() {
        return peek() == null;
    }

    @Override
    public int size() {
        return Ints.saturatedCast(inner.size());
    }

    @Override
    public int remainingCapacity() {
        int capacity = inner.slots().capacity();
        return capacity == Integer.MAX_VALUE ? capacity : Math.max(0, capacity - size());
    }

    @Override
    public boolean remove(@Nullable Object element) {
        return element != null && removeUpTo(1, element::equals);
    }

    @Override
    public boolean removeIf(Predicate<? super E> filter) {
        return removeUpTo(Long.MAX_VALUE, requireNonNull(filter));
    }

    private boolean removeUpTo(long limit, Predicate<? super E> filter) {
        StackSpace.check();
        return inner.removeIf(element -> filter.test(element) && reportRemoval(element) != null, limit) > 0;
    }

    private @Nullable E reportRemoval(@Nullable E element) {
        if (element != null) {
            inner.owner().onRemovalByUser(element);
        }
        return element;
    }

    @Override
    public int drainTo(Collection<? super E> target) {
        return drainTo(target, Integer.MAX_VALUE);
    }

    @Override
    public int drainTo(Collection<? super E> target, int maxElements) {
        checkArgument(requireNonNull(target) != this, "a queue cannot be drained into itself");
        // Bounded by what is here now, or a busy producer could keep this going for ever.
        int limit = Math.min(maxElements, Math.max(1, size()));
        int drained = 0;
        while (drained < limit) {
            E element = poll();
            if (element == null) {
                break;
            }
            target.add(element);
            drained++;
        }
        return drained;
    }

    @Override
    public Iterator<E> iterator() {
        Cursor<E> cursor = inner.cursor();
        return new ForwardingIterator<>() {
            @Override
            protected Iterator<E> delegate() {
                return cursor;
            }

            @Override
            public void remove() {
                StackSpace.check();
                reportRemoval(cursor.lastReturned());
                inner.removeAt(cursor);
            }
        };
    }

    @Override
    public Spliterator<E> spliterator() {
        return Spliterators.spliterator(this, Spliterator.ORDERED | Spliterator.NONNULL | Spliterator.CONCURRENT);
    }

    /** An interrupt wins even when there is no need to wait, or a busy consumer could never be stopped. */
    private static long nanosUnlessInterrupted(long timeout, TimeUnit unit) throws InterruptedException {
        StackSpace.check();
        long nanos = unit.toNanos(timeout);
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        return nanos;
    }
}

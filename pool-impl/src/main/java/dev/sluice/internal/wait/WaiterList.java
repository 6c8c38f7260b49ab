package dev.sluice.internal.wait;

import dev.sluice.internal.util.IntrusiveList;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The threads that are parked on one condition, oldest first. No method allocates, so none can fail for want of memory. */
@SuppressWarnings("NonAtomicVolatileUpdate") // The size changes under the monitor.
final class WaiterList {
    enum Status {
        WAITING,
        /** A signaller has woken it, and has set the searcher bit for it. */
        WOKEN_TO_SEARCH,
        /** Its wait has ended in any other way. */
        RELEASED
    }

    /** One wait of one thread. */
    static final class Waiter extends IntrusiveList.Node<Waiter> {
        final Thread thread = Thread.currentThread();
        final AtomicReference<Status> status = new AtomicReference<>(Status.WAITING);

        boolean isWaiting() {
            return status.get() == Status.WAITING;
        }
    }

    private final IntrusiveList<Waiter> waiters = new IntrusiveList<>();
    private volatile int size;

    int size() {
        return size;
    }

    synchronized void add(Waiter waiter) {
        waiters.add(waiter);
        size++;
    }

    synchronized @Nullable Waiter poll(boolean newestFirst) {
        Waiter waiter = newestFirst ? waiters.last() : waiters.first();
        if (waiter != null) {
            remove(waiter);
        }
        return waiter;
    }

    /** Does nothing if {@code waiter} has been polled. */
    synchronized void remove(Waiter waiter) {
        if (waiters.remove(waiter)) {
            size--;
        }
    }
}

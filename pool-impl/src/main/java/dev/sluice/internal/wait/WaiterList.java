package dev.sluice.internal.wait;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The threads that are parked on one condition, oldest first. No method allocates, so none can fail for want of memory. */
final class WaiterList {
    enum Status {
        WAITING,
        /** A signaller has woken it, and has set the searcher bit for it. */
        WOKEN_TO_SEARCH,
        /** Its wait has ended in any other way. */
        RELEASED
    }

    /** One wait of one thread. */
    @SuppressWarnings("serial") // It extends its status only to be one object.
    static final class Waiter extends AtomicReference<Status> {
        final transient Thread thread = Thread.currentThread();

        private transient @Nullable Waiter older;
        private transient @Nullable Waiter newer;

        Waiter() {
            super(Status.WAITING);
        }

        boolean isWaiting() {
            return get() == Status.WAITING;
        }
    }

    private @Nullable Waiter oldest;
    private @Nullable Waiter newest;
    private volatile int size;

    int size() {
        return size;
    }

    synchronized void add(Waiter waiter) {
        waiter.older = newest;
        if (newest == null) {
            oldest = waiter;
        } else {
            newest.newer = waiter;
        }
        newest = waiter;
        size++;
    }

    synchronized @Nullable Waiter poll(boolean newestFirst) {
        Waiter waiter = newestFirst ? newest : oldest;
        if (waiter != null) {
            unlink(waiter);
        }
        return waiter;
    }

    /** Does nothing if {@code waiter} has been polled. */
    synchronized void remove(Waiter waiter) {
        if (waiter.older != null || waiter == oldest) {
            unlink(waiter);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Its callers hold the monitor.
    private void unlink(Waiter waiter) {
        if (waiter.older == null) {
            oldest = waiter.newer;
        } else {
            waiter.older.newer = waiter.newer;
        }
        if (waiter.newer == null) {
            newest = waiter.older;
        } else {
            waiter.newer.older = waiter.older;
        }
        waiter.older = null;
        waiter.newer = null;
        size--;
    }
}

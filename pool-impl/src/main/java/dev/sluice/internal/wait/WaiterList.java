package dev.sluice.internal.wait;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The threads that sleep on one condition, oldest first. No method allocates, so none can fail for want of memory. */
final class WaiterList {
    enum Status {
        ASLEEP,
        WOKEN_TO_SEARCH,
        DISMISSED
    }

    /** One sleep of one thread. */
    @SuppressWarnings("serial") // It extends its status only to be one object.
    static final class Sleeper extends AtomicReference<Status> {
        final transient Thread thread = Thread.currentThread();

        /** Published by the change of status to {@code WOKEN_TO_SEARCH}. */
        final transient ContentionBackoff.Signal signal = new ContentionBackoff.Signal();

        private transient @Nullable Sleeper older;
        private transient @Nullable Sleeper newer;

        Sleeper() {
            super(Status.ASLEEP);
        }

        boolean isAsleep() {
            return get() == Status.ASLEEP;
        }
    }

    private @Nullable Sleeper oldest;
    private @Nullable Sleeper newest;
    private volatile int size;

    int size() {
        return size;
    }

    synchronized void add(Sleeper sleeper) {
        sleeper.older = newest;
        if (newest == null) {
            oldest = sleeper;
        } else {
            newest.newer = sleeper;
        }
        newest = sleeper;
        size++;
    }

    synchronized @Nullable Sleeper poll(boolean newestFirst) {
        Sleeper sleeper = newestFirst ? newest : oldest;
        if (sleeper != null) {
            unlink(sleeper);
        }
        return sleeper;
    }

    /** Does nothing if {@code sleeper} has been polled. */
    synchronized void remove(Sleeper sleeper) {
        if (sleeper.older != null || sleeper == oldest) {
            unlink(sleeper);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Its callers hold the monitor.
    private void unlink(Sleeper sleeper) {
        if (sleeper.older == null) {
            oldest = sleeper.newer;
        } else {
            sleeper.older.newer = sleeper.newer;
        }
        if (sleeper.newer == null) {
            newest = sleeper.older;
        } else {
            sleeper.newer.older = sleeper.older;
        }
        sleeper.older = null;
        sleeper.newer = null;
        size--;
    }
}

package dev.sluice.internal.worker;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Whether a worker has finished a task and is running its callbacks. Such a worker has its credit, but may block for
 * long, so a pool that can grow <em>reports</em> it in a shared count, and starts a thread in place of counting on it.
 *
 * <p>A pool at its final size skips the report, which would be a contended write. The worker marks itself and then reads
 * the settings; a reconfiguration changes them and then reads the mark. So if the pool can grow, one of the two reports.
 */
public final class CallbackState {

    private static final int NONE = 0;
    private static final int MARKED = 1;
    private static final int REPORTED = 2;

    /** Only the worker moves this to or from NONE, so it can test for that with a plain read. */
    private final AtomicInteger state = new AtomicInteger();

    private final AtomicInteger reportedWorkers;

    CallbackState(AtomicInteger reportedWorkers) {
        this.reportedWorkers = reportedWorkers;
    }

    /** Returns false if the worker was marked already. */
    public boolean mark() {
        if (state.getPlain() != NONE) {
            return false;
        }
        state.set(MARKED);
        return true;
    }

    /** Reports the worker if it is marked. Returns whether this call did so. */
    public boolean report() {
        if (state.get() != MARKED) {
            return false;
        }
        reportedWorkers.incrementAndGet(); // Before the CAS, after which the worker may decrement.
        boolean reported = state.compareAndSet(MARKED, REPORTED);
        if (!reported) {
            reportedWorkers.decrementAndGet();
        }
        return reported;
    }

    public void clear() {
        if (state.getPlain() != NONE && state.getAndSet(NONE) == REPORTED) {
            reportedWorkers.decrementAndGet();
        }
    }
}

package dev.sluice.internal.pool;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Whether one worker, having finished a task, is running its callbacks. The pool then grows instead of counting on it.
 *
 * <p>A pool at its final size has no use for that, so it is spared the queue's shared count. The worker marks itself
 * and then reads the settings; a reconfiguration changes them and then reads the mark. One of the two reports it.
 */
final class Detention {

    private static final int FREE = 0;
    private static final int UNREPORTED = 1;
    private static final int REPORTED = 2;

    private final AtomicInteger state = new AtomicInteger();
    private final Crew crew;
    private final WorkQueue queue;

    Detention(Crew crew, WorkQueue queue) {
        this.crew = crew;
        this.queue = queue;
    }

    void begin() {
        if (state.getPlain() == FREE) { // Only the worker moves it to or from FREE.
            state.set(UNREPORTED);
            if (!crew.hasFinalSize() && report()) {
                crew.hireIfQueued();
            }
        }
    }

    /** Returns whether this call made the report. */
    boolean report() {
        if (state.get() != UNREPORTED) {
            return false;
        }
        queue.addDetained(1); // First, so that the worker cannot take it away before it is there.
        boolean reported = state.compareAndSet(UNREPORTED, REPORTED);
        if (!reported) {
            queue.addDetained(-1);
        }
        return reported;
    }

    void end() {
        if (state.getPlain() != FREE && state.getAndSet(FREE) == REPORTED) {
            queue.addDetained(-1);
        }
    }
}

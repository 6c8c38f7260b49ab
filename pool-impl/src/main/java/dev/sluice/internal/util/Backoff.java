package dev.sluice.internal.util;

import java.util.concurrent.locks.LockSupport;

/** The pause between tries of a step that has thrown an {@code Error}. Only a pool's own threads wait for memory. */
public final class Backoff {
    private static final long PAUSE_NANOS = 10_000_000;

    static { // The first call of a library class loads it, which cannot be left until the heap is full.
        LockSupport.unpark(null);
    }

    private Backoff() {}

    /** Parks for a moment, even if the thread has been interrupted. It keeps the interrupt, and allocates nothing. */
    public static void afterError() {
        boolean interrupted = Thread.interrupted();
        if (Threads.isCurrentVirtual()) { // On a full heap, a timed park can lose it for good.
            for (long start = System.nanoTime(); System.nanoTime() - start < PAUSE_NANOS; ) {
                Platform.system().yieldNow();
            }
        } else {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}

package dev.sluice.stress.faults;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** The body of tasks that keep their threads until it opens or they are interrupted. A latch would allocate. */
final class Gate implements Runnable {

    private static final long POLL_NANOS = 200_000;

    private final AtomicInteger inside = new AtomicInteger();
    private final Thread submitter = Thread.currentThread();
    private volatile boolean open;

    static void parkBriefly() {
        LockSupport.parkNanos(POLL_NANOS);
    }

    @Override
    public void run() {
        inside.incrementAndGet();
        try {
            Thread self = Thread.currentThread();
            while (!open && !self.isInterrupted() && !self.equals(submitter)) { // Caller-runs must not hold the script.
                parkBriefly();
            }
        } finally {
            inside.decrementAndGet();
        }
    }

    int inside() {
        return inside.get();
    }

    void open() {
        open = true;
    }
}

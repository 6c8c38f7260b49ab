package dev.sluice.internal.util;

import java.util.concurrent.locks.LockSupport;

/** The real clock and scheduler. */
final class SystemPlatform implements Platform {

    static final Platform INSTANCE = new SystemPlatform();

    private static final boolean MULTIPROCESSOR = Runtime.getRuntime().availableProcessors() > 1;

    private SystemPlatform() {}

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public long clockOffset() {
        return System.currentTimeMillis() * 1_000_000 - System.nanoTime();
    }

    @Override
    public void park(Object blocker, long nanos) {
        if (nanos == FOREVER) {
            LockSupport.park(blocker);
        } else {
            LockSupport.parkNanos(blocker, nanos);
        }
    }

    @Override
    public void unpark(Thread thread) {
        LockSupport.unpark(thread);
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Only a hint: nothing depends on it for progress.
    public void yieldNow() {
        Thread.yield();
    }

    @Override
    public boolean hasOneProcessor() {
        return !MULTIPROCESSOR;
    }

    @Override
    public boolean canSpin() {
        return MULTIPROCESSOR && !Threads.isCurrentVirtual();
    }
}

package dev.sluice.internal.wait;

import dev.sluice.internal.util.PaddedLong;
import dev.sluice.internal.util.Platform;

/**
 * A lock that is mostly held for tens of nanoseconds, and is not reentrant. Unlike the JDK's it has a cache line to
 * itself, records no owner, and spins briefly before it parks. Neither locking nor unlocking can fail.
 */
public final class SpinParkLock {

    static final int TRIES = 8;

    private static final int NANOS_BETWEEN_TRIES = 60;

    private final PaddedLong held = new PaddedLong();
    private final AdaptiveSpinner spinner;
    private final Platform platform;
    private final EventCount waiters;

    public SpinParkLock(AdaptiveSpinner spinner) {
        this.spinner = spinner;
        platform = spinner.platform();
        waiters = EventCount.plain(platform);
    }

    public void lock() {
        if (!held.compareAndSet(0, 1)) {
            await();
        }
    }

    private void await() {
        for (int tries = spinner.mayBackOff() ? TRIES : 0; tries > 0; tries--) {
            platform.spinFor(NANOS_BETWEEN_TRIES);
            if (tryLock()) {
                return;
            }
        }
        try {
            waiters.awaitUninterruptibly(this::tryLock);
        } catch (Error noMemory) { // Waiting allocates, and the caller may need this lock to undo something.
            while (!tryLock()) {
                platform.yieldNow();
            }
        }
    }

    private boolean tryLock() {
        return held.getVolatile() == 0 && held.compareAndSet(0, 1);
    }

    public void unlock() {
        held.setVolatile(0);
        waiters.signal();
    }
}

package dev.sluice.internal.wait;

import dev.sluice.internal.util.PaddedLong;
import dev.sluice.internal.util.Platform;

/**
 * A lock that is mostly held for tens of nanoseconds, and is not reentrant. Unlike the JDK's it has a cache line to
 * itself, notes no owner, and tries a few times before it sleeps. Neither locking nor unlocking can fail.
 */
public final class SpinParkLock {

    private static final int TRIES = 8;
    private static final int BETWEEN_TRIES = 60;

    private final PaddedLong held = new PaddedLong();
    private final Platform platform;
    private final EventCount waiters;

    public SpinParkLock(Platform platform) {
        this.platform = platform;
        waiters = EventCount.plain(platform);
    }

    public void lock() {
        if (!held.compareAndSet(0, 1)) {
            await();
        }
    }

    private void await() {
        for (int tries = platform.canSpin() ? TRIES : 0; tries > 0; tries--) {
            AdaptiveSpinner.pause(BETWEEN_TRIES);
            if (tryLock()) {
                return;
            }
        }
        try {
            waiters.awaitUninterruptibly(this::tryLock);
        } catch (Error noMemory) { // Sleeping allocates, and the caller may need this lock to undo something.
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

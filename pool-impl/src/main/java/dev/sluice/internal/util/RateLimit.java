package dev.sluice.internal.util;

import java.util.concurrent.atomic.AtomicLong;

/** Lets one thing through, and then none until an interval has passed. */
public final class RateLimit {

    private final long intervalNanos;
    private final AtomicLong last = new AtomicLong(Timestamps.UNKNOWN);

    public RateLimit(long intervalNanos) {
        this.intervalNanos = intervalNanos;
    }

    public boolean tryAcquire(long nanoTime) {
        long before = last.get();
        long now = Timestamps.of(nanoTime);
        return (before == Timestamps.UNKNOWN || now - before >= intervalNanos) && last.compareAndSet(before, now);
    }

    /** For when what was let through did not happen. */
    public void reset() {
        last.set(Timestamps.UNKNOWN);
    }
}

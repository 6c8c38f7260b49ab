package dev.sluice.internal.watch;

import dev.sluice.internal.queue.Arrival;
import java.util.concurrent.atomic.AtomicLong;

/** Lets one thing through, and then none until an interval has passed. */
final class RateLimit {

    private final long intervalNanos;
    private final AtomicLong last = new AtomicLong(Arrival.UNKNOWN);

    RateLimit(long intervalNanos) {
        this.intervalNanos = intervalNanos;
    }

    boolean tryAcquire(long nanoTime) {
        long before = last.get();
        long now = Arrival.stamp(nanoTime);
        return (before == Arrival.UNKNOWN || now - before >= intervalNanos) && last.compareAndSet(before, now);
    }

    /** For when what was let through did not happen. */
    void reset() {
        last.set(Arrival.UNKNOWN);
    }
}

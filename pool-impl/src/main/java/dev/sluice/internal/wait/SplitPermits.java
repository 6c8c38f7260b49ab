package dev.sluice.internal.wait;

import dev.sluice.internal.util.PaddedLong;
import dev.sluice.internal.util.PaddedLongs;
import java.util.function.LongSupplier;

/**
 * Permits that some threads acquire and others release. Each side has a counter on a cache line of its own. An acquirer
 * reads the other side's only when its last reading says that no permit is left.
 */
public final class SplitPermits implements Permits {

    private static final int ACQUIRED = 0;
    private static final int RELEASED_AS_SEEN = 1;

    private final PaddedLongs acquirers = new PaddedLongs(2);
    private final PaddedLong released = new PaddedLong();
    private final LongSupplier limit;
    private final EventCount available;

    public SplitPermits(AdaptiveSpinner spinner, LongSupplier limit) {
        this.limit = limit;
        available = new EventCount(
                spinner.platform(),
                () -> EventCount.Order.OLDEST_FIRST,
                this::hasRoom,
                new EventCount.Spin(spinner, () -> acquirers.getOpaque(ACQUIRED), released::getOpaque));
    }

    @Override
    public boolean tryAcquire() {
        long most = limit.getAsLong();
        while (true) {
            long acquired = acquirers.getVolatile(ACQUIRED);
            // Opaque: the count only grows, so an old reading is safe for saying yes.
            if (acquired - acquirers.getOpaque(RELEASED_AS_SEEN) >= most) {
                long releasedNow = released.getVolatile(); // Read second, so that a failure is true of this moment.
                if (acquired - releasedNow >= most) {
                    return false;
                }
                acquirers.setOpaque(RELEASED_AS_SEEN, releasedNow);
            }
            if (acquirers.compareAndSet(ACQUIRED, acquired, acquired + 1)) {
                return true;
            }
        }
    }

    @Override
    public void acquireBeyondLimit() {
        acquirers.getAndAdd(ACQUIRED, 1);
    }

    @Override
    public boolean hasRoom() {
        return acquirers.getVolatile(ACQUIRED) - released.getVolatile() < limit.getAsLong(); // In tryAcquire's order.
    }

    @Override
    public void release(long count) {
        released.getAndAdd(count);
        available.signal();
    }

    @Override
    public long held() {
        long releasedBefore = released.getVolatile();
        return acquirers.getVolatile(ACQUIRED) - releasedBefore;
    }

    @Override
    public EventCount available() {
        return available;
    }
}

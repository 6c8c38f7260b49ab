package dev.sluice.internal.wait;

import dev.sluice.internal.util.PaddedLongs;
import dev.sluice.internal.util.Platform;
import java.util.stream.Stream;

/**
 * A fixed number of permits, for threads that both acquire and release, as they do with timeouts. Each releases to its
 * own stripe and acquires from there first, so that most often they share no cache line.
 *
 * <p>Every count only grows, and no stripe's count of acquires exceeds its count of releases. The permits start out in
 * a stripe that belongs to no thread.
 */
public final class StripedPermits implements Permits {

    private static final int ACQUIRED = 0;
    private static final int RELEASED = 1;

    /** Where a stripe's next search starts. Threads may race on it, since a search visits every stripe. */
    private static final int LAST_SOURCE = 2;

    private final PaddedLongs unused = new PaddedLongs(1);
    private final PaddedLongs[] stripes;
    private final long limit;
    private final Platform platform;
    private final EventCount available;

    public StripedPermits(Platform platform, long limit) {
        this.limit = limit;
        this.platform = platform;
        stripes = Stream.generate(() -> new PaddedLongs(3))
                .limit(platform.stripes())
                .toArray(PaddedLongs[]::new);
        available = new EventCount(platform, () -> EventCount.Order.OLDEST_FIRST, this::hasRoom, null);
    }

    @Override
    public boolean tryAcquire() {
        PaddedLongs own = stripes[platform.stripe()];
        return tryAcquire(own, own.getVolatile(RELEASED)) || tryAcquire(unused, limit) || tryAcquireFromAny(own);
    }

    private boolean tryAcquireFromAny(PaddedLongs own) {
        int first = (int) own.getOpaque(LAST_SOURCE);
        do {
            for (int i = 0; i < stripes.length; i++) {
                int source = (first + i) % stripes.length;
                if (tryAcquire(stripes[source], stripes[source].getVolatile(RELEASED))) {
                    own.setOpaque(LAST_SOURCE, source);
                    return true;
                }
            }
            // A permit may have been released behind the search. Releases are read second, so a failure is exact.
        } while (sum(ACQUIRED) < sum(RELEASED));
        return false;
    }

    private static boolean tryAcquire(PaddedLongs stripe, long released) {
        for (long acquired = stripe.getVolatile(ACQUIRED);
                acquired < released;
                acquired = stripe.getVolatile(ACQUIRED)) {
            if (stripe.compareAndSet(ACQUIRED, acquired, acquired + 1)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean hasRoom() {
        return held() < limit;
    }

    @Override
    public void release(long count) {
        stripes[platform.stripe()].getAndAdd(RELEASED, count);
        available.signal();
    }

    @Override
    public long held() {
        long released = sum(RELEASED);
        return unused.getVolatile(ACQUIRED) + sum(ACQUIRED) - released;
    }

    @Override
    public EventCount available() {
        return available;
    }

    private long sum(int count) {
        long sum = 0;
        for (PaddedLongs stripe : stripes) {
            sum += stripe.getVolatile(count);
        }
        return sum;
    }
}

package dev.sluice.internal.wait;

import dev.sluice.internal.util.PaddedLongs;
import dev.sluice.internal.util.Platform;
import java.util.stream.Stream;

/**
 * A fixed quota for threads that both take and give back, as they do with timeouts. Each gives back to its own stripe,
 * and takes from there first, so that most often they share no cache line.
 *
 * <p>Every count only grows, and no stripe is taken from more often than it has been given to. The units start out in
 * a stripe that is nobody's.
 */
public final class StripedPermits implements Permits {

    private static final int TAKEN = 0;
    private static final int RETURNED = 1;

    /** Where a stripe's next search starts. Threads may race on it, since a search visits every stripe. */
    private static final int LAST_LENDER = 2;

    private final PaddedLongs unused = new PaddedLongs(1);
    private final PaddedLongs[] stripes;
    private final long limit;
    private final Platform platform;
    private final EventCount room;

    public StripedPermits(Platform platform, long limit) {
        this.limit = limit;
        this.platform = platform;
        stripes = Stream.generate(() -> new PaddedLongs(3))
                .limit(platform.stripes())
                .toArray(PaddedLongs[]::new);
        room = new EventCount(
                platform,
                EventCount.Order.OLDEST_FIRST,
                new ContentionBackoff(platform, ProgressProbe.STILL),
                () -> held() < limit);
        room.disableSpinning();
    }

    @Override
    public boolean tryAcquire() {
        PaddedLongs own = stripes[platform.stripe()];
        return tryAcquire(own, own.getVolatile(RETURNED)) || tryAcquire(unused, limit) || tryTakeFromAny(own);
    }

    private boolean tryTakeFromAny(PaddedLongs own) {
        int first = (int) own.getOpaque(LAST_LENDER);
        do {
            for (int i = 0; i < stripes.length; i++) {
                int lender = (first + i) % stripes.length;
                if (tryAcquire(stripes[lender], stripes[lender].getVolatile(RETURNED))) {
                    own.setOpaque(LAST_LENDER, lender);
                    return true;
                }
            }
            // A unit may have come back behind the search. Returns are read second, so a refusal is true of a moment.
        } while (sum(TAKEN) < sum(RETURNED));
        return false;
    }

    private static boolean tryAcquire(PaddedLongs stripe, long given) {
        for (long taken = stripe.getVolatile(TAKEN); taken < given; taken = stripe.getVolatile(TAKEN)) {
            if (stripe.compareAndSet(TAKEN, taken, taken + 1)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void release(long count) {
        stripes[platform.stripe()].getAndAdd(RETURNED, count);
        room.signal();
    }

    @Override
    public long held() {
        long returned = sum(RETURNED);
        return unused.getVolatile(TAKEN) + sum(TAKEN) - returned;
    }

    @Override
    public EventCount available() {
        return room;
    }

    private long sum(int count) {
        long sum = 0;
        for (PaddedLongs stripe : stripes) {
            sum += stripe.getVolatile(count);
        }
        return sum;
    }
}

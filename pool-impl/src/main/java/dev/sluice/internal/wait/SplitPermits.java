package dev.sluice.internal.wait;

import dev.sluice.internal.util.PaddedLong;
import dev.sluice.internal.util.PaddedLongs;
import dev.sluice.internal.util.Platform;
import java.util.function.LongSupplier;

/**
 * A quota that some threads take and others give back. Takers and givers each have a counter of their own, and a taker
 * reads the givers' only when its last reading says that there is no room.
 */
public final class SplitPermits implements Permits {

    /** Nanoseconds in which an undisturbed worker runs an empty task and gives its unit back. */
    private static final int TIME_PER_RETURN = 80;

    private static final int TAKEN = 0;
    private static final int RETURNED_AS_SEEN = 1;

    private final PaddedLongs takers = new PaddedLongs(2);
    private final PaddedLong givers = new PaddedLong();
    private final LongSupplier limit;
    private final ContentionBackoff courtesy;
    private final EventCount room;

    public SplitPermits(Platform platform, LongSupplier limit) {
        this.limit = limit;

        ProgressProbe flow = new ProgressProbe(() -> takers.getOpaque(TAKEN), () -> limit.getAsLong() - held());
        courtesy = new ContentionBackoff(platform, flow);
        room = new EventCount(platform, EventCount.Order.OLDEST_FIRST, courtesy, this::hasRoom);
    }

    @Override
    public boolean tryAcquire() {
        return tryAcquire(true);
    }

    @Override
    public boolean tryAcquireAtOnce() {
        return tryAcquire(false);
    }

    /** A taker that {@code mayPause} lets the givers get ahead when it has caught up with them. */
    private boolean tryAcquire(boolean mayPause) {
        long most = limit.getAsLong();
        while (true) {
            long taken = takers.getVolatile(TAKEN);
            // Opaque: the count only grows, so an old reading is safe for saying yes.
            if (taken - takers.getOpaque(RETURNED_AS_SEEN) >= most) {
                long returned = givers.getVolatile(); // Read second, so a refusal is true of this moment.
                if (taken - returned >= most) {
                    return false;
                }
                takers.setOpaque(RETURNED_AS_SEEN, returned);
                if (mayPause) {
                    courtesy.awaitBatch(most - (taken - returned), most, TIME_PER_RETURN);
                }
            }
            if (takers.compareAndSet(TAKEN, taken, taken + 1)) {
                return true;
            }
        }
    }

    @Override
    public void release(long count) {
        givers.getAndAdd(count);
        room.signal();
    }

    @Override
    public void noteReturned() {
        takers.setOpaque(RETURNED_AS_SEEN, givers.getVolatile());
    }

    @Override
    public long held() {
        long returned = givers.getVolatile();
        return takers.getVolatile(TAKEN) - returned;
    }

    @Override
    public EventCount available() {
        return room;
    }

    private boolean hasRoom() {
        return held() < limit.getAsLong();
    }
}

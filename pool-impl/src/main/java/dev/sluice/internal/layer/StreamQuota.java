package dev.sluice.internal.layer;

import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.wait.Courtesy;
import dev.sluice.internal.wait.Flow;
import dev.sluice.internal.wait.PaddedLong;
import dev.sluice.internal.wait.PaddedLongs;
import dev.sluice.internal.wait.Platform;
import dev.sluice.internal.wait.Waiters;
import java.util.function.LongSupplier;

/**
 * A quota that some threads take and others give back. Takers and givers each have a counter of their own, and a taker
 * reads the givers' only when its last reading says that there is no room.
 */
final class StreamQuota implements Quota {

    /** Nanoseconds in which an undisturbed worker runs an empty task and gives its unit back. */
    private static final int TIME_PER_RETURN = 80;

    private static final int TAKEN = 0;
    private static final int RETURNED_AS_SEEN = 1;

    private final PaddedLongs takers = new PaddedLongs(2);
    private final PaddedLong givers = new PaddedLong();
    private final LongSupplier limit;
    private final Courtesy courtesy;
    private final Waiters room;

    StreamQuota(Manager manager, LongSupplier limit) {
        this.limit = limit;
        Platform platform = manager.platform();
        Flow flow = new Flow(() -> takers.getOpaque(TAKEN), () -> limit.getAsLong() - held());
        courtesy = new Courtesy(platform, flow);
        room = new Waiters(platform, Waiters.Order.OLDEST_FIRST, courtesy, this::hasRoom);
        if (!manager.spins()) {
            room.disableSpinning();
        }
    }

    @Override
    public boolean tryTake() {
        return tryTake(true);
    }

    @Override
    public boolean tryTakeAtOnce() {
        return tryTake(false);
    }

    /** A taker that {@code mayPause} lets the givers get ahead when it has caught up with them. */
    private boolean tryTake(boolean mayPause) {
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
    public void giveBack(long count) {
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
    public Waiters room() {
        return room;
    }

    private boolean hasRoom() {
        return held() < limit.getAsLong();
    }
}

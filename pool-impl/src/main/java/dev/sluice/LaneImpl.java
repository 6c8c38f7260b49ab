package dev.sluice;

import dev.sluice.api.Lane;
import dev.sluice.internal.lane.FifoLane;
import dev.sluice.internal.pool.ParentPool;
import dev.sluice.internal.submit.Submitter;
import java.util.function.Predicate;

/** The {@link Lane} that users hold. */
class LaneImpl extends ForwardingChildExecutor implements LaneMethods {

    private final FifoLane lane;
    private final Submitter submitter;

    LaneImpl(ParentPool pool, FifoLane lane) {
        super(lane);
        this.lane = lane;
        submitter = pool.submitterFor(lane);
    }

    @Override
    public Submitter submitter() {
        return submitter;
    }

    @Override
    public long cancelQueued(Predicate<Object> filter) {
        return LaneMethods.cancelQueued(filter, lane::removeIf);
    }
}

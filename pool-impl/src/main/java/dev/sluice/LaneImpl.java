package dev.sluice;

import dev.sluice.api.Ending;
import dev.sluice.api.Lane;
import dev.sluice.internal.lane.FifoLane;
import dev.sluice.internal.pool.ParentPool;
import dev.sluice.internal.submit.Submitter;
import java.util.function.Function;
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
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        lane.removeIf(filter, ender);
    }
}

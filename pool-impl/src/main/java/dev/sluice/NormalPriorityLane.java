package dev.sluice;

import dev.sluice.internal.lane.FifoLane;
import dev.sluice.internal.pool.ParentPool;
import java.util.ArrayList;
import java.util.List;

/** The lane of NORMAL priority. The pool's own methods submit to it, so it shuts down only with the pool. */
final class NormalPriorityLane extends LaneImpl {
    NormalPriorityLane(ParentPool pool, FifoLane lane) {
        super(pool, lane);
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
        return new ArrayList<>();
    }

    @Override
    public void close() {}
}

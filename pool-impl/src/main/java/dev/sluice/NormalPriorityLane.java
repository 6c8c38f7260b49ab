package dev.sluice;

import dev.sluice.internal.lane.FifoLane;
import java.util.ArrayList;
import java.util.List;

/** The NORMAL level of priority. It is the way in for the pool's own methods, and so ends only with the pool. */
final class NormalPriorityLane extends LaneImpl {
    NormalPriorityLane(FifoLane lane) {
        super(lane);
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

package dev.sluice.internal.lane;

import com.google.common.base.Ascii;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.Priority;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.pool.ParentPool;
import dev.sluice.internal.util.PaddedLong;
import dev.sluice.internal.worker.WorkerHandle;

/** A lane for each priority. One dispatcher serves them all, by weighted round robin. */
public final class PriorityLanes implements LaneDispatcher.Tasks {

    private static final int HIGH_PER_NORMAL = 4;
    private static final int NORMAL_PER_LOW = 4;
    private static final int ROTATION = (HIGH_PER_NORMAL + 1) * NORMAL_PER_LOW + 1;

    private final ExecutorContext poolContext;

    /** Highest first. */
    private final FifoLane[] lanes = new FifoLane[Priority.values().length];

    /** The position in the rotation. Workers race on it: a lost update repeats a position, and skips none. */
    private final PaddedLong position = new PaddedLong();

    public PriorityLanes(ParentPool pool) {
        poolContext = pool.context();
        LaneDispatcher dispatcher = new LaneDispatcher(pool, this);
        for (Priority priority : Priority.values()) {
            String name = poolContext.name() + "/" + Ascii.toLowerCase(priority.name());
            lanes[priority.ordinal()] =
                    new FifoLane(pool, name, PriorityLanes::settingsOfLane, FifoLane::newPermits, dispatcher);
        }
        for (int lower = 1; lower < lanes.length; lower++) {
            lanes[lower]
                    .context()
                    .regulator()
                    .yieldTo(lanes[lower - 1].context().regulator());
        }
        for (FifoLane lane : lanes) { // Only now, since registering a lane has the dispatcher read all three.
            pool.register(lane);
        }
    }

    /** The pool's adaptive limit covers all three lanes, while each bounds its own wait. */
    private static PoolConfig settingsOfLane(PoolConfig pool) {
        return pool.toBuilder().adaptive(AdaptiveMode.OFF).build();
    }

    public FifoLane lane(Priority priority) {
        return lanes[priority.ordinal()];
    }

    @Override
    public boolean hasTask() {
        return lanes[0].hasTask() || lanes[1].hasTask() || lanes[2].hasTask();
    }

    @Override
    public int limit() {
        return poolContext.config().maxThreads();
    }

    /** Tries the lane that is next in the rotation, and then each lane from the highest. */
    @Override
    public boolean runNext(WorkerHandle worker) {
        if (lane(nextInRotation()).runNext(worker)) {
            return true;
        }
        for (FifoLane lane : lanes) {
            if (lane.runNext(worker)) {
                return true;
            }
        }
        return false;
    }

    private Priority nextInRotation() {
        long next = position.getOpaque() + 1;
        position.setOpaque(next % ROTATION);
        return next == ROTATION ? Priority.LOW : next % (HIGH_PER_NORMAL + 1) == 0 ? Priority.NORMAL : Priority.HIGH;
    }
}

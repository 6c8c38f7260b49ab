package dev.sluice.internal.lane;

import com.google.common.base.Ascii;
import dev.sluice.api.Priority;
import dev.sluice.internal.pool.ParentPool;
import dev.sluice.internal.util.PaddedLong;
import dev.sluice.internal.worker.WorkerHandle;
import java.util.function.UnaryOperator;

/** A line for each priority, served by one relay in a fixed rotation that favours the higher. */
public final class PriorityLanes implements LaneDispatcher.Tasks {

    private static final int HIGH_PER_NORMAL = 4;
    private static final int NORMAL_PER_LOW = 4;
    private static final int ROTATION = (HIGH_PER_NORMAL + 1) * NORMAL_PER_LOW + 1;

    private final ParentPool pool;
    private final FifoLane[] lines = new FifoLane[Priority.values().length];

    /** Shared without synchronization. A lost update repeats a place in the rotation, and skips none. */
    private final PaddedLong turn = new PaddedLong();

    public PriorityLanes(ParentPool pool) {
        this.pool = pool;
        LaneDispatcher dispatcher = new LaneDispatcher(pool, this);
        for (Priority level : Priority.values()) {
            String name = pool.context().name() + "/" + Ascii.toLowerCase(level.name());
            lines[level.ordinal()] = new FifoLane(pool, name, UnaryOperator.identity(), dispatcher);
        }
        for (FifoLane lane : lines) {
            lane.open();
        }
    }

    public FifoLane lane(Priority level) {
        return lines[level.ordinal()];
    }

    @Override
    public boolean hasTask() {
        return lines[0].hasTask() || lines[1].hasTask() || lines[2].hasTask();
    }

    @Override
    public int limit() {
        return pool.context().config().maxThreads();
    }

    /** Tries the level whose turn it is, and then each from the top. */
    @Override
    public boolean runNext(WorkerHandle worker) {
        if (lane(nextInRotation()).runNext(worker)) {
            return true;
        }
        for (FifoLane lane : lines) {
            if (lane.runNext(worker)) {
                return true;
            }
        }
        return false;
    }

    private Priority nextInRotation() {
        long place = turn.getOpaque() + 1;
        turn.setOpaque(place % ROTATION);
        return place == ROTATION ? Priority.LOW : place % (HIGH_PER_NORMAL + 1) == 0 ? Priority.NORMAL : Priority.HIGH;
    }
}

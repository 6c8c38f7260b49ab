package dev.sluice.internal.layer;

import com.google.common.base.Ascii;
import dev.sluice.api.Priority;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Relay;
import dev.sluice.internal.pool.Shift;
import dev.sluice.internal.wait.PaddedLong;
import java.util.function.UnaryOperator;

/** A line for each priority, served by one relay in a fixed rotation that favours the higher. */
public final class Levels implements Relay.Source {

    private static final int HIGH_PER_NORMAL = 4;
    private static final int NORMAL_PER_LOW = 4;
    private static final int ROTATION = (HIGH_PER_NORMAL + 1) * NORMAL_PER_LOW + 1;

    private final Manager manager;
    private final Line[] lines = new Line[Priority.values().length];

    /** Shared without synchronization. A lost update repeats a place in the rotation, and skips none. */
    private final PaddedLong turn = new PaddedLong();

    public Levels(Manager manager) {
        this.manager = manager;
        Relay relay = new Relay(manager, this);
        for (Priority level : Priority.values()) {
            String name = manager.name() + "/" + Ascii.toLowerCase(level.name());
            lines[level.ordinal()] = new Line(manager, name, UnaryOperator.identity(), relay);
        }
        for (Line line : lines) {
            line.open();
        }
    }

    public Line line(Priority level) {
        return lines[level.ordinal()];
    }

    @Override
    public boolean hasTask() {
        return lines[0].hasTask() || lines[1].hasTask() || lines[2].hasTask();
    }

    @Override
    public int limit() {
        return manager.config().maxThreads();
    }

    /** Tries the level whose turn it is, and then each from the top. */
    @Override
    public boolean runNext(Shift shift) {
        if (line(nextInRotation()).runNext(shift)) {
            return true;
        }
        for (Line line : lines) {
            if (line.runNext(shift)) {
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

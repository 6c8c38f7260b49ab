package dev.sluice.internal.pool;

import dev.sluice.api.Labelled;
import dev.sluice.internal.task.Wrapper;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The task that a worker is running, for dumps to read in a race.
 *
 * <p>Storing a reference is a tenth of the cost of an empty task, and in an old object the collector's barrier adds a
 * fence. So the holder is replaced now and then, and in a run of tasks that only their class tells apart, the first
 * stands for all.
 */
final class Hand {

    private static final int STORES_PER_HOLDER = 4_096;

    private static final int UNKNOWN = 0;
    private static final int ALIKE = 1;
    private static final int DISTINCT = 2;

    private static final class Holder {
        @Nullable
        Runnable task;
    }

    private Holder holder = new Holder();
    private int stores;

    /** Whether tasks of the held one's class can stand for each other. It is worked out when a second one comes. */
    private int likeness;

    void take(Runnable task) {
        Runnable last = holder.task;
        if (last == null || last.getClass() != task.getClass()) {
            likeness = UNKNOWN;
        } else if (likeness == ALIKE) {
            return;
        } else if (likeness == UNKNOWN) {
            likeness = task instanceof Future || task instanceof Wrapper || task instanceof Labelled ? DISTINCT : ALIKE;
        }
        if (++stores % STORES_PER_HOLDER == 0) {
            holder = new Holder();
        }
        holder.task = task;
    }

    void empty() {
        holder.task = null;
    }

    @Nullable
    Runnable peek() {
        return holder.task;
    }
}

package dev.sluice.internal.pool;

import dev.sluice.api.Labelled;
import dev.sluice.internal.task.Agents;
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

    private static final class Holder {
        @Nullable
        Runnable task;
    }

    private Holder holder = new Holder();
    private int stores;

    /** The held task's class, if others of it can stand for that one. It is worked out when a second one comes. */
    private @Nullable Class<?> alike;

    /** Whether that has been worked out, and they cannot. */
    private boolean distinct;

    void take(Runnable task) {
        if (task.getClass() != alike) {
            hold(task);
        }
    }

    private void hold(Runnable task) {
        Runnable last = holder.task;
        if (last == null || last.getClass() != task.getClass()) {
            alike = null;
            distinct = false;
        } else if (!distinct) {
            distinct = task instanceof Future
                    || task instanceof Wrapper
                    || task instanceof Labelled
                    || Agents.unwrap(task) != task;
            alike = distinct ? null : task.getClass();
        }
        if (++stores % STORES_PER_HOLDER == 0) {
            renewHolder();
        }
        holder.task = task;
    }

    private void renewHolder() {
        try {
            holder = new Holder();
        } catch (OutOfMemoryError heapFull) {
            // The old one is only slower, and the task in hand must still run.
        }
    }

    void empty() {
        holder.task = null;
        alike = null;
    }

    @Nullable
    Runnable peek() {
        return holder.task;
    }
}

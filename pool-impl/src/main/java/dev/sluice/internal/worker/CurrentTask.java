package dev.sluice.internal.worker;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The task that one thread is running, for others to read.
 *
 * <p>Under G1, storing a reference in an object that has survived into the old generation takes a memory fence. That would
 * be a fifth of a worker's cost per task. So the task is kept in a cell that is replaced now and then, and so stays young.
 */
final class CurrentTask {

    private static final int TASKS_PER_CELL = 1_024;

    /** Written with release only: a reader, such as a dump, must see the task's fields, but orders nothing else by it. */
    private volatile AtomicReference<@Nullable Runnable> cell = new AtomicReference<>();

    private int uses;

    void set(Runnable task) {
        if (++uses == TASKS_PER_CELL) {
            uses = 0; // First, so that the next call succeeds if there is no memory now.
            cell = new AtomicReference<>();
        }
        cell.setRelease(task);
    }

    void clear() {
        cell.set(null);
    }

    @Nullable
    Runnable get() {
        return cell.get();
    }
}

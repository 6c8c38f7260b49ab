package dev.sluice.internal.worker;

import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Workers, linked through their own fields so that no change allocates. Changes take this object's monitor. Readers take
 * no lock: a worker that is removed keeps its link to the older ones, so a reader that stands on it misses none that stay.
 */
final class WorkerList {

    private volatile @Nullable WorkerState newest;

    synchronized void add(WorkerState worker) {
        WorkerState older = newest;
        worker.list = this;
        worker.older = older;
        if (older != null) {
            older.newer = worker;
        }
        newest = worker;
    }

    synchronized void remove(WorkerState worker) {
        WorkerState older = worker.older;
        if (older != null) {
            older.newer = worker.newer;
        }
        if (worker.newer == null) {
            newest = older;
        } else {
            worker.newer.older = older;
        }
        worker.newer = null;
    }

    void forEach(Consumer<WorkerState> action) {
        for (WorkerState worker = newest; worker != null; worker = worker.older) {
            action.accept(worker);
        }
    }

    @Nullable
    WorkerState find(Predicate<WorkerState> test) {
        WorkerState worker = newest;
        while (worker != null && !test.test(worker)) {
            worker = worker.older;
        }
        return worker;
    }
}

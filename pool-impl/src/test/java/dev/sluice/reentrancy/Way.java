package dev.sluice.reentrancy;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Lane;
import dev.sluice.api.Monitored;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;

/** The three ways into a trial's pool, behind one set of methods. */
enum Way {
    POOL,
    LANE,
    KEY;

    Monitored target(Trial trial) {
        return this == KEY ? trial.keyed : lane(trial);
    }

    Lane lane(Trial trial) {
        return this == POOL ? trial.pool : trial.lane;
    }

    boolean tryExecute(Trial trial, Runnable task) {
        return this == KEY
                ? trial.keyed.tryExecute(Trial.KEY, task)
                : lane(trial).tryExecute(task);
    }

    ListenableFuture<?> submit(Trial trial, Runnable task) {
        return trial.track(
                this == KEY
                        ? trial.keyed.submit(Trial.KEY, Executors.callable(task))
                        : lane(trial).submit(task));
    }

    CompletableFuture<?> runAsync(Trial trial, Runnable task) {
        if (this != KEY) {
            return trial.track(lane(trial).runAsync(task));
        }
        return trial.track(trial.keyed.supplyAsync(Trial.KEY, () -> {
            task.run();
            return null;
        }));
    }

    void shutdown(Trial trial) {
        if (this == KEY) {
            trial.keyed.shutdown();
        } else {
            lane(trial).shutdown();
        }
    }

    void shutdownNow(Trial trial) {
        if (this == KEY) {
            trial.keyed.shutdownNow();
        } else {
            lane(trial).shutdownNow();
        }
    }

    @Override
    public String toString() {
        return this == POOL ? "pool" : this == LANE ? "lane" : "keyed";
    }
}

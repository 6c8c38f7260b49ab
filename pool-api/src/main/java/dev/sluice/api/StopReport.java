package dev.sluice.api;

import java.util.List;

/**
 * How {@link Pool#stop} went. Tasks go by their {@linkplain Labelled label}, else by their class.
 *
 * @param terminated whether the pool has ended
 * @param during the counts for the time of the stop alone
 * @param unrun the tasks that never started, as from {@link Lane#shutdownNow()}. Their callers' futures are cancelled.
 * @param interrupted the tasks that were running when the grace period ended
 * @param stuck those that are running still, each with its thread. Their futures are cancelled.
 */
public record StopReport(
        boolean terminated, PoolStats during, List<Runnable> unrun, List<String> interrupted, List<String> stuck) {

    /** Copies the lists. */
    public StopReport {
        unrun = List.copyOf(unrun);
        interrupted = List.copyOf(interrupted);
        stuck = List.copyOf(stuck);
    }

    /** How many tasks returned or threw during the stop, interrupted ones included. */
    public long finished() {
        return during.completed() + during.failed();
    }

    /** Whether every task finished within the grace period. */
    public boolean drained() {
        return terminated && unrun.isEmpty() && interrupted.isEmpty();
    }

    @Override
    public String toString() {
        return finished() + " finished, " + unrun.size() + " cancelled before they started, " + interrupted.size()
                + " interrupted, " + stuck.size() + " stuck" + (stuck.isEmpty() ? "" : ": " + String.join(", ", stuck));
    }
}

package dev.sluice.api.internal;

import dev.sluice.api.PoolStats;
import dev.sluice.api.StopReport;
import java.util.List;

/** The values of a {@link StopReport}. */
public record StopReportImpl(
        boolean terminated, PoolStats during, List<Runnable> unrun, List<String> interrupted, List<String> stuck)
        implements StopReport {

    public StopReportImpl {
        unrun = List.copyOf(unrun);
        interrupted = List.copyOf(interrupted);
        stuck = List.copyOf(stuck);
    }

    @Override
    public String toString() {
        return finished() + " finished, " + unrun.size() + " cancelled before they started, " + interrupted.size()
                + " interrupted, " + stuck.size() + " stuck" + (stuck.isEmpty() ? "" : ": " + String.join(", ", stuck));
    }
}

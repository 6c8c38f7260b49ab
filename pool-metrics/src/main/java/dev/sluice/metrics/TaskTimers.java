package dev.sluice.metrics;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.api.PoolListener;
import io.micrometer.core.instrument.Timer;

/** Records each task's wait and run time in the two timers. This runs for every task, so it does nothing else. */
final class TaskTimers implements PoolListener {

    private final Timer waits;
    private final Timer runs;

    TaskTimers(Timer waits, Timer runs) {
        this.waits = waits;
        this.runs = runs;
    }

    @Override
    public boolean timesTasks() {
        return true;
    }

    @Override
    public void taskStarted(Object task, long waitedNanos) {
        if (waitedNanos != UNKNOWN_WAIT) {
            waits.record(waitedNanos, NANOSECONDS);
        }
    }

    @Override
    public void taskFinished(Object task, long ranNanos) {
        runs.record(ranNanos, NANOSECONDS);
    }
}

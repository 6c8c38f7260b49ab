package dev.sluice.internal.stats;

import dev.sluice.api.Ending;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.util.StripedCounters;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The counts of a pool or a child executor that any thread may add to. A child's are added to its pool's as well. The
 * pool's own tasks that end on a worker are not here, but in {@link WorkerCounters}. Counting never throws.
 */
public final class StatsCounter {

    // Where each run of counters starts. The first run has the endings that came about off the workers.
    private static final int ENDED_ON_WORKERS = Ending.values().length;
    private static final int REJECTIONS = 2 * ENDED_ON_WORKERS;
    private static final int STARTED_ON_WORKERS = REJECTIONS + RejectReason.values().length;
    private static final int RAN_IN_CALLER = STARTED_ON_WORKERS + 1;
    private static final int BUSY_NANOS = RAN_IN_CALLER + 1;

    private record BusyTime(long nanos, Duration total) {}

    private final StripedCounters counters = new StripedCounters(BUSY_NANOS + 1);
    private final AtomicInteger blocked = new AtomicInteger();
    private final AtomicReference<BusyTime> busyTime = new AtomicReference<>(new BusyTime(0, Duration.ZERO));
    private final @Nullable StatsCounter parent;

    public StatsCounter(@Nullable StatsCounter parent) {
        this.parent = parent;
    }

    public void countEndings(Ending ending, long tasks) {
        add(ending.ordinal(), tasks);
    }

    /** Counts the tasks that one worker runs for child executors. It keeps that thread's cells, which saves three lookups a task. */
    public static final class OnWorker {
        private StripedCounters.@Nullable Cells ofChild;
        private StripedCounters.@Nullable Cells ofPool;

        /** For a pool's own counter, nothing is counted from now on. */
        public void switchTo(StatsCounter counter) {
            ofChild = counter.parent == null ? null : counter.counters.ofCurrentThread();
            ofPool = counter.parent == null ? null : counter.parent.counters.ofCurrentThread();
        }

        public void countStart() {
            if (ofChild != null) {
                ofChild.add(STARTED_ON_WORKERS, 1);
            }
        }

        /** One add moves the task from active to ended, so no reader sees it twice. */
        public void countEnding(Ending ending) {
            if (ofChild != null && ofPool != null) {
                ofChild.add(ENDED_ON_WORKERS + ending.ordinal(), 1);
                ofPool.add(ENDED_ON_WORKERS + ending.ordinal(), 1);
            }
        }
    }

    /** For a child's task that a worker began, and that has ended on another thread. */
    public void countDetachedEnding(Ending ending) {
        add(ENDED_ON_WORKERS + ending.ordinal(), 1);
    }

    public void countRejection(RejectReason reason) {
        add(REJECTIONS + reason.ordinal(), 1);
    }

    public void countRunInCaller() {
        add(RAN_IN_CALLER, 1);
    }

    public void addBusyNanos(long nanos) {
        add(BUSY_NANOS, nanos);
    }

    public void addBlockedSubmitters(int delta) {
        blocked.addAndGet(delta);
        if (parent != null) {
            parent.addBlockedSubmitters(delta);
        }
    }

    private void add(int counter, long delta) {
        counters.ofCurrentThread().add(counter, delta);
        if (parent != null) {
            parent.counters.ofCurrentThread().add(counter, delta);
        }
    }

    public long ended(Ending ending) {
        return counters.sum(ending.ordinal()) + endedOnWorkers(ending);
    }

    public long endedOnWorkers(Ending ending) {
        return counters.sum(ENDED_ON_WORKERS + ending.ordinal());
    }

    public long endedOnWorkers() {
        return counters.sum(ENDED_ON_WORKERS, REJECTIONS);
    }

    /** How many of a child executor's tasks are on a worker, or have detached from one. */
    public int active() {
        return (int) Math.max(0, counters.sum(STARTED_ON_WORKERS) - endedOnWorkers());
    }

    public long rejections(RejectReason reason) {
        return counters.sum(REJECTIONS + reason.ordinal());
    }

    public long ranInCaller() {
        return counters.sum(RAN_IN_CALLER);
    }

    public int blockedSubmitters() {
        return blocked.get();
    }

    /** The time spent in the tasks that have ended. It may wrap around. */
    public long busyNanos() {
        return counters.sum(BUSY_NANOS);
    }

    /** Adds only what {@code nanos} has gained since the last call, so that the total neither falls nor overflows. */
    public Duration advanceBusyTime(long nanos) {
        return busyTime.updateAndGet(last ->
                        nanos - last.nanos > 0 ? new BusyTime(nanos, last.total.plusNanos(nanos - last.nanos)) : last)
                .total;
    }
}

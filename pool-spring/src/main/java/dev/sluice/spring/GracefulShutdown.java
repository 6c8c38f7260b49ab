package dev.sluice.spring;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.sluice.Sluice;
import dev.sluice.api.Monitored;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolState;
import dev.sluice.api.RejectReason;
import dev.sluice.api.StopReport;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;

/** Stops several executors within one grace period, which elapses only while a method of this class waits. */
final class GracefulShutdown {

    /** As long as {@link Pool#stop(Duration)} waits for interrupted tasks. */
    private static final Duration AFTER_INTERRUPT = Duration.ofSeconds(1);

    private final List<Pool> pools;
    private final Duration grace;
    private final Stopwatch waited = Stopwatch.createUnstarted();
    private final Map<Monitored, Long> cancelledTimers = new HashMap<>();

    /** Keeps an executor that is two beans from being stopped twice. */
    private final Set<Monitored> stopped = Sets.newIdentityHashSet();

    GracefulShutdown(List<ExecutorBean> executors, Duration grace) {
        pools = executors.stream()
                .map(ExecutorBean::monitored)
                .filter(Pool.class::isInstance)
                .map(Pool.class::cast)
                .distinct()
                .toList();
        this.grace = grace;
    }

    void resumeAll() {
        pools.forEach(Pool::resume);
    }

    /** Runs {@code action}, and records for the log how many timers it cancels in each pool. */
    void cancelTimers(Runnable action) {
        var before = Maps.toMap(pools, Pool::stats);
        action.run();
        before.forEach((pool, then) -> cancelledTimers.merge(
                pool, Math.min(then.scheduled(), pool.stats().cancelled() - then.cancelled()), Long::sum));
    }

    /**
     * A task of one pool may submit to another, so all stay open until all are idle. That gets half of the period at most,
     * since some tasks end only once they see a shutdown.
     */
    void awaitAllIdle() {
        Duration limit = grace.dividedBy(2);
        List<Pool> others =
                pools.stream().filter(pool -> !ownsCurrentThread(pool)).toList();
        waited.start();
        try {
            long before;
            do { // All are idle at once if each was seen idle, and no task arrived meanwhile.
                before = submitted(others);
                for (Pool pool : others) {
                    pool.awaitIdle(remaining(limit));
                }
            } while (submitted(others) != before && !remaining(limit).isZero());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt(); // The flag also cuts short the waits that follow.
        } finally {
            waited.stop();
        }
    }

    /** Shuts down some of the executors, and gives them what is left of the period. */
    void stop(List<ExecutorBean> executors) {
        waited.start();
        cancelTimers(() -> executors.stream()
                .filter(executor -> !stopped.contains(executor.monitored()))
                .forEach(ExecutorBean::shutdown));
        for (ExecutorBean executor : executors) {
            if (executor.monitored() instanceof Pool pool && !ownsCurrentThread(pool) && stopped.add(pool)) {
                log(pool, pool.stop(remaining(grace), AFTER_INTERRUPT));
            }
        }
        for (ExecutorBean executor : executors) {
            if (stopped.add(executor.monitored())) {
                if (ownsCurrentThread(executor.monitored())) {
                    stopFromOwnTask(executor);
                } else {
                    stopLane(executor);
                }
            }
        }
        waited.stop();
    }

    private void log(Pool pool, StopReport report) {
        long timers = cancelledTimers.getOrDefault(pool, 0L);
        String cancelled = timers == 1 ? "1 timer that was not yet due" : timers + " timers that were not yet due";
        long late = pool.stats().rejections(RejectReason.SHUTDOWN);
        if (late > 0) {
            PoolLog.warn(
                    pool,
                    "rejected " + late
                            + " tasks that came after it had shut down. Tasks can submit others only during the first half of the grace period.");
        }
        if (!report.drained()) {
            PoolLog.warn(
                    pool,
                    "stopped when the grace period ran out: " + report
                            + (timers == 0 ? "" : "; also cancelled " + cancelled));
        } else {
            PoolLog.info(
                    pool, timers == 0 ? "stopped, with every task finished" : "stopped, and cancelled " + cancelled);
        }
    }

    /** Skips a lane that is still RUNNING: the NORMAL priority lane ignores a shutdown, and ends with its pool. */
    private void stopLane(ExecutorBean lane) {
        if (lane.monitored().state() != PoolState.RUNNING && !lane.awaitTermination(remaining(grace))) {
            int unrun = cancelRest(lane);
            lane.awaitTermination(AFTER_INTERRUPT);
            PoolLog.warn(
                    lane.monitored(),
                    "stopped when the grace period ran out: " + unrun + " cancelled before they started, "
                            + lane.monitored().stats().active() + " stuck");
        }
    }

    /**
     * {@code shutdownNow()} interrupts this thread too. That is undone, since it has the rest of the application to
     * close.
     */
    private static void stopFromOwnTask(ExecutorBean executor) {
        boolean interrupted = Thread.currentThread().isInterrupted();
        int unrun = cancelRest(executor);
        if (!interrupted) {
            Thread.interrupted();
        }
        PoolLog.info(
                executor.monitored(),
                "not waited for, since one of its own tasks closes the application: " + unrun
                        + " cancelled before they started");
    }

    private static int cancelRest(ExecutorBean executor) {
        List<Runnable> unrun = executor.shutdownNow();
        for (Runnable task : unrun) {
            if (task instanceof Future<?> future) {
                future.cancel(false);
            }
        }
        return unrun.size();
    }

    /** Whether this is a thread of the pool. A lane has no public reference to its pool, so that is found by name. */
    static boolean ownsCurrentThread(Monitored executor) {
        if (!(executor instanceof Pool pool)) {
            return Sluice.pools().stream()
                    .anyMatch(live -> executor.name().startsWith(live.name() + "/") && ownsCurrentThread(live));
        }
        boolean interrupted = Thread.interrupted();
        try {
            pool.awaitIdle(Duration.ZERO);
            return false;
        } catch (IllegalStateException wouldWaitForItself) {
            return true;
        } catch (InterruptedException e) {
            interrupted = true;
            return false;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static long submitted(List<Pool> pools) {
        return pools.stream().mapToLong(pool -> pool.stats().submitted()).sum();
    }

    private Duration remaining(Duration limit) {
        return Comparators.max(Duration.ZERO, limit.minus(waited.elapsed()));
    }
}

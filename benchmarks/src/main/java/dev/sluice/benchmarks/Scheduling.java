package dev.sluice.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.Sluice;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.ThreadParams;

/** Timers, with as many pending as the setting says. */
public class Scheduling extends Workload {

    /** Each submitter's timeouts, oldest first. */
    private final List<Queue<Future<?>>> timeouts = new ArrayList<>();

    @Override
    ExecutorService createPool() throws Exception {
        ScheduledExecutorService timers = (ScheduledExecutorService)
                (contender == Contender.SLUICE
                        ? Sluice.builder("bench")
                                .threads(workers)
                                .maxTimers(setting + tasks + submitters + 1)
                                .buildScheduled()
                        : super.createPool());
        while (timeouts.size() < submitters) {
            Queue<Future<?>> pending = new ArrayDeque<>();
            while (pending.size() < setting / submitters) {
                pending.add(timeout(timers));
            }
            timeouts.add(pending);
        }
        return timers;
    }

    private Future<?> timeout(ScheduledExecutorService timers) {
        return timers.schedule(countingTask, ThreadLocalRandom.current().nextLong(600_000, 1_200_000), MILLISECONDS);
    }

    /** As requests do with their timeouts: a new one is set, and the oldest is cancelled. */
    @Benchmark
    public void scheduleAndCancel(ThreadParams submitter) {
        Queue<Future<?>> pending = timeouts.get(submitter.getThreadIndex());
        for (int i = 0; i < tasks; i++) {
            pending.add(timeout((ScheduledExecutorService) pool));
            checkState(pending.remove().cancel(false));
        }
    }
}

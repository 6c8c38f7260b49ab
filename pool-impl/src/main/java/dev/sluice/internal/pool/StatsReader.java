package dev.sluice.internal.pool;

import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectReason;
import dev.sluice.api.internal.PoolStatsImpl;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.stats.StatsCounter;
import dev.sluice.internal.util.Timestamps;
import dev.sluice.internal.worker.RunningTask;
import dev.sluice.internal.worker.WorkerSet;
import dev.sluice.internal.workqueue.WorkQueue;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/**
 * Reads the counters into {@link PoolStats}, with no lock. Tasks move from queued to active to ended, so reading in the
 * reverse order counts none of them twice.
 */
record StatsReader(ExecutorContext pool, WorkQueue queue, WorkerSet workers, ChildRegistry children) {

    PoolStats ofPool(PoolState state) {
        StatsCounter counters = pool.counters();
        Duration busyTime = busyTime(pool);
        Map<Ending, Long> ended = byKind(Ending.values(), ending -> counters.ended(ending) + workers.ended(ending));
        int detached = (int) sumOfChildren(ChildExecutor::detached);
        int active = workers.active();
        int size = queue.asBlockingQueue().size();
        int handedOff = queue.handedOff(size);
        long inChildren = sumOfChildren(ChildExecutor::queued);
        int threads = workers.size();
        long retired = workers.retired();
        return new PoolStatsImpl(
                state,
                threads,
                Math.max(threads, workers.largest()),
                pool.limit(),
                suggestedLimit(pool),
                pool.regulator().limitReason(pool.config()),
                Math.min(active + handedOff, threads) + detached,
                Ints.saturatedCast(size - handedOff + inChildren),
                Ints.saturatedCast(inChildren),
                Ints.saturatedCast(sumOfChildren(ChildExecutor::scheduled)),
                counters.blockedSubmitters(),
                workers.started(),
                retired,
                counters.ranInCaller(),
                busyTime,
                oldestWait(
                        pool,
                        () -> LongStream.concat(
                                LongStream.of(queue.oldestEnqueueTime()),
                                children.all().stream().flatMapToLong(ChildExecutor::oldestEnqueueTimes))),
                ended,
                byKind(RejectReason.values(), counters::rejections));
    }

    /** A child has no threads of its own, and shows those that it is using. */
    PoolStats ofChild(ChildExecutor child) {
        PoolState state = child.state();
        StatsCounter counters = child.context().counters();
        Duration busyTime = busyTime(child.context());
        Map<Ending, Long> ended = byKind(Ending.values(), counters::ended);
        int active = counters.active();
        return new PoolStatsImpl(
                state,
                Math.max(0, active - child.detached()),
                0,
                child.context().limit(),
                suggestedLimit(child.context()),
                child.context().regulator().limitReason(child.context().config()),
                active,
                Ints.saturatedCast(child.queued()),
                0,
                Ints.saturatedCast(child.scheduled()),
                counters.blockedSubmitters(),
                0,
                0,
                counters.ranInCaller(),
                busyTime,
                oldestWait(child.context(), child::oldestEnqueueTimes),
                ended,
                byKind(RejectReason.values(), counters::rejections));
    }

    private static int suggestedLimit(ExecutorContext context) {
        PoolConfig config = context.config();
        return config.adaptive() == AdaptiveMode.OBSERVE ? context.regulator().suggestedLimit(config) : context.limit();
    }

    /** The tasks that workers are done with, however they ended. The JDK calls these completed. */
    long endedOnWorkers() {
        return Arrays.stream(Ending.values()).mapToLong(workers::ended).sum()
                + pool.counters().endedOnWorkers();
    }

    /** The time spent in tasks, running ones included. The clock is read only while tasks are being timed. */
    private Duration busyTime(ExecutorContext context) {
        long nanos = context.counters().busyNanos(); // First, so that a task that ends meanwhile is not counted twice.
        if (context.listeners().isTiming()) {
            nanos += ages(workers.running()
                            .filter(task -> context == pool || task.context() == context)
                            .mapToLong(RunningTask::startedAt))
                    .sum();
        }
        return context.counters().advanceBusyTime(nanos);
    }

    private Duration oldestWait(ExecutorContext context, Supplier<LongStream> enqueueTimes) {
        return Duration.ofNanos(
                context.listeners().isTiming() ? ages(enqueueTimes.get()).max().orElse(0) : 0);
    }

    private LongStream ages(LongStream timestamps) {
        long now = pool.platform().nanoTime();
        return timestamps.filter(time -> time != Timestamps.UNKNOWN).map(time -> Math.max(0, now - time));
    }

    private long sumOfChildren(ToLongFunction<ChildExecutor> count) {
        return children.all().stream().mapToLong(count).sum();
    }

    private static <K> Map<K, Long> byKind(K[] kinds, ToLongFunction<K> count) {
        return Maps.toMap(Arrays.asList(kinds), count::applyAsLong);
    }
}

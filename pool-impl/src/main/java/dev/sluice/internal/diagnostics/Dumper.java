package dev.sluice.internal.diagnostics;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.sluice.api.PoolDump;
import dev.sluice.api.PoolStats;
import dev.sluice.api.internal.PoolDumpImpl;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.pool.PoolCore;
import dev.sluice.internal.task.Wrapper;
import dev.sluice.internal.worker.RunningTask;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes one {@link PoolDump}. */
final class Dumper {

    private static final int MAX_QUEUED = 100_000;

    /**
     * What threads must share to be shown together. A record's own methods would initialize a class of the JDK on first use.
     * A dump may come on a full heap, which would leave that class, and so every record in the JVM, broken for good.
     */
    private record GroupKey(
            Thread.State state,
            List<StackTraceElement> stack,
            @Nullable String waitingFor,
            long ownerId) {

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof GroupKey key && parts().equals(key.parts());
        }

        @Override
        public int hashCode() {
            return parts().hashCode();
        }

        private List<@Nullable Object> parts() {
            return Arrays.asList(state, stack, waitingFor, ownerId);
        }
    }

    private final ThreadMXBean jvm = ManagementFactory.getThreadMXBean();
    private final PoolCore pool;
    private final ToLongFunction<RunningTask> age;
    private final PoolStats stats;
    private final List<ThreadSample> samples;
    private final List<Object> queued = new ArrayList<>();
    private final DeadlockDetector detector;

    Dumper(PoolCore pool, ToLongFunction<RunningTask> age) {
        this.pool = pool;
        this.age = age;
        stats = pool.stats();
        samples = ThreadSample.ofAll(pool::running, jvm);
        detector = new DeadlockDetector(samples);
    }

    PoolDump dump() {
        readQueue(pool.context(), pool.blockingQueue().stream());
        pool.children().forEach(child -> readQueue(child.context(), child.waitingTasks()));
        List<PoolDump.Busy> busy = samples.stream()
                .collect(Collectors.groupingBy(this::keyOf, LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(group -> describe(group.getKey(), group.getValue()))
                .sorted(Comparator.comparingInt(group -> -group.threads().size()))
                .toList();
        Map<String, PoolStats> lanes = new LinkedHashMap<>();
        pool.children().forEach(child -> lanes.put(child.context().name(), child.stats()));
        lanes.remove(pool.name()); // The task scheduler, whose counts are the pool's.
        boolean allBusy = !pool.isPaused() && samples.size() == stats.threads();
        return new PoolDumpImpl(
                pool.name(),
                pool.isPaused(),
                pool.config(),
                stats,
                lanes,
                countCommonestFirst(TaskNames.ofAll(queued)),
                busy,
                detector.deadlocks(pool.context(), allBusy, pool.children(), jvm));
    }

    private void readQueue(ExecutorContext context, Stream<Runnable> tasks) {
        tasks.limit(MAX_QUEUED - queued.size()).forEach(task -> {
            queued.add(Wrapper.unwrap(task));
            detector.addQueued(task, context);
        });
    }

    private GroupKey keyOf(ThreadSample sample) {
        return new GroupKey(sample.state(), sample.stack(), detector.describe(sample), sample.ownerId());
    }

    private PoolDump.Busy describe(GroupKey key, List<ThreadSample> group) {
        ThreadInfo owner =
                key.ownerId == ThreadSample.NO_THREAD ? null : jvm.getThreadInfo(key.ownerId, StackFrames.MAX_DEPTH);
        ThreadInfo waiter = group.get(0).info();
        return new PoolDumpImpl.BusyImpl(
                group.stream()
                        .map(sample -> sample.running().thread().getName())
                        .toList(),
                countCommonestFirst(Lists.transform(group, ThreadSample::label)),
                key.state,
                key.stack,
                key.waitingFor,
                waiter == null ? null : waiter.getLockOwnerName(),
                owner == null ? List.of() : StackFrames.ofTask(owner.getStackTrace()),
                Duration.ofNanos(group.stream()
                        .mapToLong(sample -> age.applyAsLong(sample.running()))
                        .max()
                        .orElse(0)));
    }

    private static ImmutableMap<String, Integer> countCommonestFirst(List<String> names) {
        Multiset<String> counts = Multisets.copyHighestCountFirst(HashMultiset.create(names));
        return Maps.toMap(counts.elementSet(), counts::count);
    }
}

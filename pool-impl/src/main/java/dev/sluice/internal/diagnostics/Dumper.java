package dev.sluice.internal.diagnostics;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.sluice.api.Labelled;
import dev.sluice.api.PoolDump;
import dev.sluice.api.PoolStats;
import dev.sluice.api.internal.PoolDumpImpl;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.pool.ChildExecutor;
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
    private static final int MAX_HALTED = 1_000;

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
                .values()
                .stream()
                .map(this::describe)
                .sorted(Comparator.comparingInt(group -> -group.threads().size()))
                .toList();
        Map<String, PoolStats> lanes = new LinkedHashMap<>();
        pool.children().forEach(child -> lanes.put(child.context().name(), pool.statsOf(child)));
        lanes.remove(pool.name()); // The task scheduler, whose counts are the pool's.
        boolean mayRaiseLimit = stats.limit() < pool.config().maxThreads();
        boolean allBusy = !pool.isPaused() && !mayRaiseLimit && samples.size() == stats.threads();
        return new PoolDumpImpl(
                pool.name(),
                pool.isPaused(),
                pool.config(),
                stats,
                lanes,
                haltedKeys(),
                countCommonestFirst(TaskNames.ofAll(queued)),
                busy,
                detector.deadlocks(pool.context(), allBusy, pool.children(), jvm));
    }

    /** A key's {@code toString} is users' code, and so is read as a label is. */
    private Map<String, List<String>> haltedKeys() {
        Map<String, List<String>> byExecutor = new LinkedHashMap<>();
        for (ChildExecutor child : pool.children()) {
            List<Object> labels = child.haltedKeyList().stream()
                    .limit(MAX_HALTED)
                    .<Object>map(key -> (Labelled) key::toString)
                    .toList();
            if (!labels.isEmpty()) {
                byExecutor.put(child.context().name(), List.copyOf(TaskNames.ofAll(labels)));
            }
        }
        return byExecutor;
    }

    private void readQueue(ExecutorContext context, Stream<Runnable> tasks) {
        tasks.limit(MAX_QUEUED - queued.size()).forEach(task -> {
            queued.add(Wrapper.unwrap(task));
            detector.addQueued(task, context);
        });
    }

    /**
     * What threads must share to be shown together. It is not a record, whose own methods would initialize a class of
     * the JDK on first use. A dump on a full heap would leave that class, and so every record in the JVM, broken.
     */
    private List<@Nullable Object> keyOf(ThreadSample sample) {
        return Arrays.asList(sample.state(), sample.stack(), detector.describe(sample), sample.ownerId());
    }

    private PoolDump.Busy describe(List<ThreadSample> group) {
        ThreadSample first = group.get(0);
        long ownerId = first.ownerId();
        ThreadInfo owner = ownerId == ThreadSample.NO_THREAD ? null : jvm.getThreadInfo(ownerId, StackFrames.MAX_DEPTH);
        ThreadInfo waiter = first.info();
        return new PoolDumpImpl.BusyImpl(
                group.stream()
                        .map(sample -> sample.running().thread().getName())
                        .toList(),
                countCommonestFirst(Lists.transform(group, ThreadSample::label)),
                first.state(),
                first.stack(),
                detector.describe(first),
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

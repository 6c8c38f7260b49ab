package dev.sluice.internal.diagnostics;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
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

    private static final int MOST_QUEUED = 100_000;

    /** What threads must share to be shown together. */
    private record Place(
            Thread.State state,
            List<StackTraceElement> stack,
            @Nullable String waitingFor,
            long ownerId) {}

    private final ThreadMXBean jvm = ManagementFactory.getThreadMXBean();
    private final PoolCore core;
    private final ToLongFunction<RunningTask> age;
    private final PoolStats stats;
    private final List<ThreadSample> sightings;
    private final List<Object> queued = new ArrayList<>();
    private final DeadlockDetector waits;

    Dumper(PoolCore core, ToLongFunction<RunningTask> age) {
        this.core = core;
        this.age = age;
        stats = core.stats();
        sightings = ThreadSample.of(core, jvm);
        waits = new DeadlockDetector(sightings);
    }

    PoolDump dump() {
        readQueue(core.context(), core.blockingQueue().stream());
        core.children().forEach(child -> readQueue(child.context(), child.waitingTasks()));
        List<PoolDump.Busy> busy = sightings.stream()
                .collect(Collectors.groupingBy(this::placeOf, LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(group -> describe(group.getKey(), group.getValue()))
                .sorted(Comparator.comparingInt(group -> -group.threads().size()))
                .toList();
        Map<String, PoolStats> lanes = new LinkedHashMap<>();
        core.children().forEach(child -> lanes.put(child.name(), child.stats()));
        lanes.remove(core.name()); // The timers, whose figures are the pool's.
        return new PoolDumpImpl(
                core.name(),
                core.isPaused(),
                core.config(),
                stats,
                lanes,
                TaskNames.commonestFirst(HashMultiset.create(TaskNames.ofAll(queued))),
                busy,
                waits.deadlocks(core, stats, jvm));
    }

    private void readQueue(ExecutorContext context, Stream<Runnable> tasks) {
        tasks.limit(MOST_QUEUED - queued.size()).forEach(task -> {
            queued.add(Wrapper.unwrap(task));
            waits.noteQueued(task, context);
        });
    }

    private Place placeOf(ThreadSample seen) {
        return new Place(seen.state(), seen.stack(), waits.describe(seen), seen.ownerId());
    }

    private PoolDump.Busy describe(Place place, List<ThreadSample> group) {
        ThreadInfo owner =
                place.ownerId == ThreadSample.NO_THREAD ? null : jvm.getThreadInfo(place.ownerId, StackFrames.DEEPEST);
        ThreadInfo waiter = group.get(0).info();
        return new PoolDumpImpl.BusyImpl(
                group.stream().map(seen -> seen.running().thread().getName()).toList(),
                TaskNames.commonestFirst(HashMultiset.create(Lists.transform(group, ThreadSample::label))),
                place.state,
                place.stack,
                place.waitingFor,
                waiter == null ? null : waiter.getLockOwnerName(),
                owner == null ? List.of() : StackFrames.ofTask(owner.getStackTrace()),
                Duration.ofNanos(group.stream()
                        .mapToLong(seen -> age.applyAsLong(seen.running()))
                        .max()
                        .orElse(0)));
    }
}

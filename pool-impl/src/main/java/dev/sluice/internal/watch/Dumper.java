package dev.sluice.internal.watch;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import dev.sluice.api.PoolDump;
import dev.sluice.api.PoolStats;
import dev.sluice.internal.pool.Desk;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Running;
import dev.sluice.internal.task.Wrapper;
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
    private final Manager manager;
    private final ToLongFunction<Running> age;
    private final PoolStats stats;
    private final List<Sighting> sightings;
    private final List<Object> queued = new ArrayList<>();
    private final Waits waits;

    Dumper(Manager manager, ToLongFunction<Running> age) {
        this.manager = manager;
        this.age = age;
        stats = manager.stats();
        sightings = Sighting.of(manager, jvm);
        waits = new Waits(sightings);
    }

    PoolDump dump() {
        readQueue(manager.desk(), manager.blockingQueue().stream());
        manager.layers().all().forEach(layer -> readQueue(layer.desk(), layer.waitingTasks()));
        List<PoolDump.Busy> busy = sightings.stream()
                .collect(Collectors.groupingBy(this::placeOf, LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(group -> describe(group.getKey(), group.getValue()))
                .sorted(Comparator.comparingInt(group -> -group.threads().size()))
                .toList();
        Map<String, PoolStats> lanes = new LinkedHashMap<>();
        manager.layers().all().forEach(layer -> lanes.put(layer.name(), layer.stats()));
        lanes.remove(manager.name()); // The timers, whose figures are the pool's.
        return new PoolDump(
                manager.name(),
                manager.pause().isOn(),
                manager.config(),
                stats,
                lanes,
                Labels.commonestFirst(HashMultiset.create(Labels.ofAll(queued))),
                busy,
                waits.deadlocks(manager, stats, jvm));
    }

    private void readQueue(Desk desk, Stream<Runnable> tasks) {
        tasks.limit(MOST_QUEUED - queued.size()).forEach(task -> {
            queued.add(Wrapper.unwrap(task));
            waits.noteQueued(task, desk);
        });
    }

    private Place placeOf(Sighting seen) {
        return new Place(seen.state(), seen.stack(), waits.describe(seen), seen.ownerId());
    }

    private PoolDump.Busy describe(Place place, List<Sighting> group) {
        ThreadInfo owner =
                place.ownerId == Sighting.NO_THREAD ? null : jvm.getThreadInfo(place.ownerId, Frames.DEEPEST);
        ThreadInfo waiter = group.get(0).info();
        return new PoolDump.Busy(
                group.stream().map(seen -> seen.running().thread().getName()).toList(),
                Labels.commonestFirst(HashMultiset.create(Lists.transform(group, Sighting::label))),
                place.state,
                place.stack,
                place.waitingFor,
                waiter == null ? null : waiter.getLockOwnerName(),
                owner == null ? List.of() : Frames.ofTask(owner.getStackTrace()),
                Duration.ofNanos(group.stream()
                        .mapToLong(seen -> age.applyAsLong(seen.running()))
                        .max()
                        .orElse(0)));
    }
}

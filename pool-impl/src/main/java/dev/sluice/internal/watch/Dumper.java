package dev.sluice.internal.watch;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import dev.sluice.api.PoolDump;
import dev.sluice.api.PoolStats;
import dev.sluice.internal.pool.Desk;
import dev.sluice.internal.pool.Layer;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Running;
import dev.sluice.internal.task.DecoratedRunnable;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes one {@link PoolDump}. */
final class Dumper {

    private static final int MOST_QUEUED = 100_000;
    private static final int MOST_THREADS = 1_000;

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
    private final Multiset<String> queued = HashMultiset.create();

    /** The queued tasks that busy threads are waiting for, and where each is queued. */
    private final IdentityHashMap<Object, Desk> awaited = new IdentityHashMap<>();

    Dumper(Manager manager, ToLongFunction<Running> age) {
        this.manager = manager;
        this.age = age;
        stats = manager.stats();
        sightings = Sighting.of(manager.running().limit(MOST_THREADS).toList(), jvm);
    }

    PoolDump dump() {
        readQueues();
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
                Labels.commonestFirst(queued),
                busy,
                deadlocks());
    }

    private void readQueues() {
        Set<Object> blockers = Sets.newIdentityHashSet();
        sightings.stream().map(Sighting::blocker).filter(Objects::nonNull).forEach(blockers::add);
        BiConsumer<Desk, Stream<Runnable>> read =
                (desk, tasks) -> tasks.limit(MOST_QUEUED - queued.size()).forEach(task -> {
                    queued.add(Labels.of(task));
                    if (blockers.contains(DecoratedRunnable.original(task))) {
                        awaited.put(DecoratedRunnable.original(task), desk);
                    }
                });
        read.accept(manager.desk(), manager.blockingQueue().stream());
        manager.layers().all().forEach(layer -> read.accept(layer.desk(), layer.waitingTasks()));
    }

    private Place placeOf(Sighting seen) {
        ThreadInfo info = seen.info();
        long owner = info == null ? -1 : info.getLockOwnerId();
        Object blocker = seen.blocker();
        String waitingFor = null;
        if (blocker != null && awaited.containsKey(blocker)) {
            waitingFor = "a queued task of this pool: " + Labels.of(blocker);
        } else if (info != null && owner != -1) {
            waitingFor = "the lock " + info.getLockName();
        }
        return new Place(seen.state(), seen.stack(), waitingFor, owner);
    }

    private PoolDump.Busy describe(Place place, List<Sighting> group) {
        ThreadInfo owner = place.ownerId == -1 ? null : jvm.getThreadInfo(place.ownerId, Sighting.DEEPEST);
        ThreadInfo waiter = group.get(0).info();
        return new PoolDump.Busy(
                group.stream().map(seen -> seen.running().thread().getName()).toList(),
                Labels.commonestFirst(HashMultiset.create(Lists.transform(group, Sighting::label))),
                place.state,
                place.stack,
                place.waitingFor,
                waiter == null ? null : waiter.getLockOwnerName(),
                owner == null ? List.of() : List.of(owner.getStackTrace()),
                Duration.ofNanos(group.stream()
                        .mapToLong(seen -> age.applyAsLong(seen.running()))
                        .max()
                        .orElse(0)));
    }

    private List<String> deadlocks() {
        List<String> found = new ArrayList<>();
        if (!manager.pause().isOn() && stats.queued() > 0 && sightings.size() == stats.threads()) {
            // Where the pool could still grow for them, it would have.
            starvation("pool", manager.desk(), sightings, desk -> true).ifPresent(found::add);
        }
        for (Layer layer : manager.layers().all()) {
            List<Sighting> own = sightings.stream()
                    .filter(seen -> seen.running().desk() == layer.desk())
                    .toList();
            if (found.isEmpty()
                    && layer.queued() > 0
                    && own.size() >= layer.config().maxThreads()) {
                starvation("lane", layer.desk(), own, desk -> desk == layer.desk())
                        .ifPresent(found::add);
            }
        }
        long[] locked =
                sightings.stream().anyMatch(seen -> placeOf(seen).ownerId != -1) ? jvm.findDeadlockedThreads() : null;
        List<String> names = sightings.stream()
                .map(Sighting::info)
                .filter(info -> info != null && locked != null && Longs.contains(locked, info.getThreadId()))
                .map(info -> "\"" + requireNonNull(info).getThreadName() + "\"")
                .toList();
        if (!names.isEmpty()) {
            found.add("the locks that " + String.join(", ", names)
                    + " wait for are held in a cycle. Take them in one order.");
        }
        return found;
    }

    /** Whether all of {@code threads} wait, with no timeout, for tasks that need one of those threads. */
    private Optional<String> starvation(String kind, Desk desk, List<Sighting> threads, Predicate<Desk> needsOne) {
        Predicate<Sighting> sure =
                seen -> awaited.containsKey(seen.blocker()) && needsOne.test(awaited.get(seen.blocker()));
        if (threads.isEmpty()
                || !threads.stream()
                        .allMatch(seen -> seen.state() == Thread.State.WAITING
                                && (sure.test(seen) || seen.awaitsCompletableFuture()))) {
            return Optional.empty();
        }
        return Optional.of("every thread of " + kind + " \"" + desk.name() + "\" (" + threads.size() + ") waits for "
                + (threads.stream().allMatch(sure)
                        ? "a task that is queued behind it."
                        : "a CompletableFuture while tasks are queued, so probably for one of those.")
                + " Add threads, or run the child tasks on another " + kind + ".");
    }
}

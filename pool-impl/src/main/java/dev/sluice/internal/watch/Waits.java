package dev.sluice.internal.watch;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import dev.sluice.api.PoolStats;
import dev.sluice.internal.pool.Desk;
import dev.sluice.internal.pool.Layer;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.task.DecoratedRunnable;
import dev.sluice.internal.task.PromisedTask;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture.AsynchronousCompletionTask;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the busy threads of one dump wait for, and the deadlocks that this shows. */
final class Waits {

    private final List<Sighting> sightings;
    private final Set<@Nullable Object> blockers = Sets.newIdentityHashSet();
    private final IdentityHashMap<Object, Sighting> running = new IdentityHashMap<>();

    /** The queued tasks that busy threads are waiting for, and where each is queued. */
    private final IdentityHashMap<Object, Desk> queued = new IdentityHashMap<>();

    /** Where a task is queued whose {@code CompletableFuture} somebody may be waiting on. */
    private final Set<Desk> withPromises = new HashSet<>();

    Waits(List<Sighting> sightings) {
        this.sightings = sightings;
        for (Sighting seen : sightings) {
            blockers.add(seen.blocker());
            running.put(seen.task(), seen);
        }
    }

    void noteQueued(Runnable element, Desk desk) {
        Runnable task = DecoratedRunnable.original(element);
        if (blockers.contains(task)) {
            queued.put(task, desk);
        }
        if (task instanceof PromisedTask<?> promised
                ? promised.promise().getNumberOfDependents() > 0
                : task instanceof AsynchronousCompletionTask) {
            withPromises.add(desk);
        }
    }

    /** What a thread waits for, if that is known. */
    @Nullable
    String describe(Sighting seen) {
        Object blocker = seen.blocker();
        Sighting other = running.get(blocker);
        ThreadInfo info = seen.info();
        if (blocker != null && queued.containsKey(blocker)) {
            return "a queued task of this pool: " + Labels.ofTask(blocker);
        }
        if (other != null) {
            return "a running task of this pool: " + other.label();
        }
        if (info == null || (seen.ownerId() == Sighting.NO_THREAD && seen.state() != Thread.State.BLOCKED)) {
            return null;
        }
        return info.getLockName() == null
                ? "a monitor that the JVM does not name; a virtual thread may hold it"
                : "the lock " + info.getLockName();
    }

    /** A sentence on each deadlock. */
    List<String> deadlocks(Manager manager, PoolStats stats, ThreadMXBean jvm) {
        List<String> found = new ArrayList<>();
        // Where the pool could still grow for the queued tasks, it would have.
        if (!manager.pause().isOn() && sightings.size() == stats.threads()) {
            starvation("pool", manager.desk(), sightings, desk -> true, !withPromises.isEmpty())
                    .ifPresent(found::add);
        }
        if (found.isEmpty()) {
            ListMultimap<Desk, Sighting> byDesk =
                    Multimaps.index(sightings, seen -> seen.running().desk());
            for (Layer layer : manager.layers().all()) {
                List<Sighting> own = byDesk.get(layer.desk());
                if (own.size() >= layer.config().maxThreads()) {
                    starvation(
                                    "lane",
                                    layer.desk(),
                                    own,
                                    desk -> desk == layer.desk(),
                                    withPromises.contains(layer.desk()))
                            .ifPresent(found::add);
                }
            }
        }
        lockCycle(jvm).ifPresent(found::add);
        return found;
    }

    /**
     * Whether all of {@code threads} wait, with no timeout, for each other or for tasks that need one of them.
     *
     * @param promised whether the task of a {@code CompletableFuture} is among those that need one
     */
    private Optional<String> starvation(
            String kind, Desk desk, List<Sighting> threads, Predicate<Desk> needsOne, boolean promised) {
        Set<Long> ids = threads.stream().map(Sighting::threadId).collect(Collectors.toSet());
        Predicate<Sighting> forQueued =
                seen -> queued.containsKey(seen.blocker()) && needsOne.test(queued.get(seen.blocker()));
        Predicate<Sighting> sure = forQueued.or(seen -> {
            Sighting other = running.get(seen.blocker());
            return ids.contains(other != null ? other.threadId() : seen.ownerId());
        });
        // With no such task queued, the future is one for I/O or for another pool, and this pool is merely busy.
        Predicate<Sighting> likely = seen -> promised && seen.awaitsCompletableFuture();
        Predicate<Sighting> untimed =
                seen -> seen.state() == Thread.State.WAITING || seen.state() == Thread.State.BLOCKED;
        if (threads.stream().noneMatch(forQueued.or(likely))
                || !threads.stream().allMatch(untimed.and(sure.or(likely)))) {
            return Optional.empty();
        }
        return Optional.of("every thread of " + kind + " \"" + desk.name() + "\" (" + threads.size() + ") waits for "
                + (threads.stream().allMatch(sure)
                        ? "a task that is queued behind it."
                        : "a CompletableFuture, probably that of a task that is queued behind it.")
                + " Add threads, or run the child tasks on another " + kind + ".");
    }

    private Optional<String> lockCycle(ThreadMXBean jvm) {
        long[] locked = sightings.stream().anyMatch(seen -> seen.ownerId() != Sighting.NO_THREAD)
                ? jvm.findDeadlockedThreads()
                : null;
        String names = sightings.stream()
                .filter(seen -> locked != null && Longs.contains(locked, seen.threadId()))
                .map(seen -> "\"" + seen.running().thread().getName() + "\"")
                .collect(Collectors.joining(", "));
        return names.isEmpty()
                ? Optional.empty()
                : Optional.of("the locks that " + names + " wait for are held in a cycle. Take them in one order.");
    }
}

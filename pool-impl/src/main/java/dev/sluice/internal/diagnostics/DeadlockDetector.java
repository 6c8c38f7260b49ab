package dev.sluice.internal.diagnostics;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import dev.sluice.api.PoolStats;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.pool.ChildExecutor;
import dev.sluice.internal.pool.PoolCore;
import dev.sluice.internal.task.CompletableTask;
import dev.sluice.internal.task.QueuedTasks;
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
final class DeadlockDetector {

    private final List<ThreadSample> sightings;
    private final Set<@Nullable Object> blockers = Sets.newIdentityHashSet();
    private final IdentityHashMap<Object, ThreadSample> running = new IdentityHashMap<>();

    /** The queued tasks that busy threads are waiting for, and where each is queued. */
    private final IdentityHashMap<Object, ExecutorContext> queued = new IdentityHashMap<>();

    /** Where a task is queued whose {@code CompletableFuture} somebody may be waiting on. */
    private final Set<ExecutorContext> withPromises = new HashSet<>();

    DeadlockDetector(List<ThreadSample> sightings) {
        this.sightings = sightings;
        for (ThreadSample seen : sightings) {
            blockers.add(seen.blocker());
            running.put(seen.task(), seen);
        }
    }

    void noteQueued(Runnable element, ExecutorContext context) {
        Runnable task = QueuedTasks.original(element);
        if (blockers.contains(task)) {
            queued.put(task, context);
        }
        if (task instanceof CompletableTask<?> promised
                ? promised.completable().getNumberOfDependents() > 0
                : task instanceof AsynchronousCompletionTask) {
            withPromises.add(context);
        }
    }

    /** What a thread waits for, if that is known. */
    @Nullable
    String describe(ThreadSample seen) {
        Object blocker = seen.blocker();
        ThreadSample other = running.get(blocker);
        ThreadInfo info = seen.info();
        if (blocker != null && queued.containsKey(blocker)) {
            return "a queued task of this pool: " + TaskNames.ofTask(blocker);
        }
        if (other != null) {
            return "a running task of this pool: " + other.label();
        }
        if (info == null || (seen.ownerId() == ThreadSample.NO_THREAD && seen.state() != Thread.State.BLOCKED)) {
            return null;
        }
        return info.getLockName() == null
                ? "a monitor that the JVM does not name; a virtual thread may hold it"
                : "the lock " + info.getLockName();
    }

    /** A sentence on each deadlock. */
    List<String> deadlocks(PoolCore core, PoolStats stats, ThreadMXBean jvm) {
        List<String> found = new ArrayList<>();
        // Where the pool could still grow for the queued tasks, it would have.
        if (!core.isPaused() && sightings.size() == stats.threads()) {
            starvation("pool", core.context(), sightings, context -> true, !withPromises.isEmpty())
                    .ifPresent(found::add);
        }
        if (found.isEmpty()) {
            ListMultimap<ExecutorContext, ThreadSample> byDesk =
                    Multimaps.index(sightings, seen -> seen.running().context());
            for (ChildExecutor child : core.children()) {
                List<ThreadSample> own = byDesk.get(child.context());
                if (own.size() >= child.config().maxThreads()) {
                    starvation(
                                    "lane",
                                    child.context(),
                                    own,
                                    context -> context == child.context(),
                                    withPromises.contains(child.context()))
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
            String kind,
            ExecutorContext context,
            List<ThreadSample> threads,
            Predicate<ExecutorContext> needsOne,
            boolean promised) {
        Set<Long> ids = threads.stream().map(ThreadSample::threadId).collect(Collectors.toSet());
        Predicate<ThreadSample> forQueued =
                seen -> queued.containsKey(seen.blocker()) && needsOne.test(queued.get(seen.blocker()));
        Predicate<ThreadSample> sure = forQueued.or(seen -> {
            ThreadSample other = running.get(seen.blocker());
            return ids.contains(other != null ? other.threadId() : seen.ownerId());
        });
        // With no such task queued, the future is one for I/O or for another pool, and this pool is merely busy.
        Predicate<ThreadSample> likely = seen -> promised && seen.awaitsCompletableFuture();
        Predicate<ThreadSample> untimed =
                seen -> seen.state() == Thread.State.WAITING || seen.state() == Thread.State.BLOCKED;
        if (threads.stream().noneMatch(forQueued.or(likely))
                || !threads.stream().allMatch(untimed.and(sure.or(likely)))) {
            return Optional.empty();
        }
        return Optional.of("every thread of " + kind + " \"" + context.name() + "\" (" + threads.size() + ") waits for "
                + (threads.stream().allMatch(sure)
                        ? "a task that is queued behind it."
                        : "a CompletableFuture, probably that of a task that is queued behind it.")
                + " Add threads, or run the child tasks on another " + kind + ".");
    }

    private Optional<String> lockCycle(ThreadMXBean jvm) {
        long[] locked = sightings.stream().anyMatch(seen -> seen.ownerId() != ThreadSample.NO_THREAD)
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

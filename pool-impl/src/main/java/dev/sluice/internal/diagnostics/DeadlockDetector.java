package dev.sluice.internal.diagnostics;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.pool.ChildExecutor;
import dev.sluice.internal.task.CompletableTask;
import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.task.Wrapper;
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

    private final List<ThreadSample> samples;
    private final Set<@Nullable Object> blockers = Sets.newIdentityHashSet();
    private final IdentityHashMap<Object, ThreadSample> running = new IdentityHashMap<>();

    /** The queued tasks that busy threads are waiting for, and where each is queued. */
    private final IdentityHashMap<Object, ExecutorContext> queued = new IdentityHashMap<>();

    /** The executors that have a task queued whose {@code CompletableFuture} somebody may be waiting on. */
    private final Set<ExecutorContext> withCompletables = new HashSet<>();

    DeadlockDetector(List<ThreadSample> samples) {
        this.samples = samples;
        for (ThreadSample sample : samples) {
            blockers.add(sample.blocker());
            running.put(sample.task(), sample);
        }
    }

    void addQueued(Runnable element, ExecutorContext context) {
        Runnable task = QueuedTasks.original(element);
        if (blockers.contains(task)) {
            queued.put(task, context);
        }
        if (task instanceof CompletableTask<?> own
                ? own.completable().getNumberOfDependents() > 0
                : task instanceof AsynchronousCompletionTask) {
            withCompletables.add(context);
        }
    }

    /** What a thread waits for, if that is known. */
    @Nullable
    String describe(ThreadSample sample) {
        Object blocker = sample.blocker();
        ThreadSample other = running.get(blocker);
        ThreadInfo info = sample.info();
        if (blocker != null && queued.containsKey(blocker)) {
            return "a queued task of this pool: "
                    + TaskNames.ofAll(List.of(Wrapper.unwrap(blocker))).get(0);
        }
        if (other != null) {
            return "a running task of this pool: " + other.label();
        }
        if (info == null || (sample.ownerId() == ThreadSample.NO_THREAD && sample.state() != Thread.State.BLOCKED)) {
            return null;
        }
        return info.getLockName() == null
                ? "a monitor that the JVM does not name; a virtual thread may hold it"
                : "the lock " + info.getLockName();
    }

    /** A sentence on each deadlock. {@code allBusy} says that the pool is not paused, and each worker was sampled. */
    List<String> deadlocks(ExecutorContext pool, boolean allBusy, List<ChildExecutor> children, ThreadMXBean jvm) {
        List<String> found = new ArrayList<>();
        if (allBusy) { // If the pool could still grow for the queued tasks, it would have.
            starvation("pool", pool.name(), samples, context -> true).ifPresent(found::add);
        }
        if (found.isEmpty()) {
            ListMultimap<ExecutorContext, ThreadSample> byContext =
                    Multimaps.index(samples, sample -> sample.running().context());
            for (ChildExecutor child : children) {
                ExecutorContext lane = child.context();
                if (byContext.get(lane).size() >= lane.config().maxThreads()) {
                    starvation("lane", lane.name(), byContext.get(lane), lane::equals)
                            .ifPresent(found::add);
                }
            }
        }
        lockCycle(jvm).ifPresent(found::add);
        return found;
    }

    /**
     * Describes the deadlock if all of {@code threads} wait, with no timeout, for each other or for tasks that need one of
     * them. {@code needsOne} says which executors' tasks do.
     */
    private Optional<String> starvation(
            String kind, String name, List<ThreadSample> threads, Predicate<ExecutorContext> needsOne) {
        boolean completableQueued = withCompletables.stream().anyMatch(needsOne);
        Set<Long> ids = threads.stream().map(ThreadSample::threadId).collect(Collectors.toSet());
        Predicate<ThreadSample> forQueued =
                sample -> queued.containsKey(sample.blocker()) && needsOne.test(queued.get(sample.blocker()));
        Predicate<ThreadSample> certain = forQueued.or(sample -> {
            ThreadSample other = running.get(sample.blocker());
            return ids.contains(other != null ? other.threadId() : sample.ownerId());
        });
        // With no such task queued, the future is one for I/O or for another pool, and this pool is merely busy.
        Predicate<ThreadSample> likely = sample -> completableQueued && sample.awaitsCompletableFuture();
        Predicate<ThreadSample> untimed =
                sample -> sample.state() == Thread.State.WAITING || sample.state() == Thread.State.BLOCKED;
        if (threads.stream().noneMatch(forQueued.or(likely))
                || !threads.stream().allMatch(untimed.and(certain.or(likely)))) {
            return Optional.empty();
        }
        return Optional.of("every thread of " + kind + " \"" + name + "\" (" + threads.size() + ") waits for "
                + (threads.stream().allMatch(certain)
                        ? "a task that is queued behind it."
                        : "a CompletableFuture, probably that of a task that is queued behind it.")
                + " Add threads, or run the child tasks on another " + kind + ".");
    }

    private Optional<String> lockCycle(ThreadMXBean jvm) {
        boolean anyAwaitsLock = samples.stream().anyMatch(sample -> sample.ownerId() != ThreadSample.NO_THREAD);
        long[] locked = anyAwaitsLock ? jvm.findDeadlockedThreads() : null;
        String names = samples.stream()
                .filter(sample -> locked != null && Longs.contains(locked, sample.threadId()))
                .map(sample -> "\"" + sample.running().thread().getName() + "\"")
                .collect(Collectors.joining(", "));
        return names.isEmpty()
                ? Optional.empty()
                : Optional.of("the locks that " + names + " wait for are held in a cycle. Take them in one order.");
    }
}

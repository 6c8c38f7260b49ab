package dev.sluice.internal.diagnostics;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.sluice.internal.pool.PoolCore;
import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.task.Wrapper;
import dev.sluice.internal.worker.RunningTask;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One busy thread, as a dump found it.
 *
 * @param blocker what it is parked on, if anything
 * @param info what the JVM knows of its locks; null for a virtual thread
 */
record ThreadSample(
        RunningTask running,
        String label,
        Thread.State state,
        List<StackTraceElement> stack,
        @Nullable Object blocker,
        @Nullable ThreadInfo info) {

    static final long NO_THREAD = -1;

    private static final int MOST_THREADS = 1_000;

    /** What is read of a worker at once: a future lets go of its task as it ends, and stacks are slow to take. */
    private record Glimpse(RunningTask running, Object task, Thread.State state) {
        Glimpse(RunningTask running) {
            this(running, Wrapper.unwrap(running.task()), running.thread().getState());
        }
    }

    static List<ThreadSample> of(PoolCore core, ThreadMXBean jvm) {
        List<Glimpse> glimpses =
                core.running().limit(MOST_THREADS).map(Glimpse::new).toList();
        long[] ids = glimpses.stream()
                .mapToLong(glimpse -> idOf(glimpse.running.thread()))
                .toArray();
        ThreadInfo[] infos = ids.length == 0 ? new ThreadInfo[0] : jvm.getThreadInfo(ids, StackFrames.DEEPEST);
        Set<Runnable> stillHeld = Sets.newIdentityHashSet();
        core.running().forEach(running -> stillHeld.add(running.task()));
        List<String> names = TaskNames.ofAll(Lists.transform(glimpses, Glimpse::task));
        List<ThreadSample> sightings = new ArrayList<>();
        for (int i = 0; i < infos.length; i++) {
            Glimpse glimpse = glimpses.get(i);
            // A worker that has left a future which had ended was between tasks, and its stack is another task's.
            if (!(glimpse.task instanceof Wrapper) || stillHeld.contains(glimpse.running.task())) {
                sightings.add(of(glimpse, names.get(i), infos[i]));
            }
        }
        return sightings;
    }

    private static ThreadSample of(Glimpse glimpse, String name, @Nullable ThreadInfo info) {
        Thread thread = glimpse.running.thread();
        StackTraceElement[] frames = info == null ? thread.getStackTrace() : info.getStackTrace();
        return new ThreadSample(
                glimpse.running,
                TaskNames.seenThrough(glimpse.task, name, () -> frames),
                stateOf(glimpse, info),
                StackFrames.ofTask(frames),
                LockSupport.getBlocker(thread),
                info);
    }

    /** {@code ThreadInfo} says RUNNABLE when it finds no owner for the monitor, as when a parked virtual thread has it. */
    private static Thread.State stateOf(Glimpse before, @Nullable ThreadInfo info) {
        Thread.State now = before.running.thread().getState();
        boolean stayedBlocked = before.state == Thread.State.BLOCKED && now == Thread.State.BLOCKED;
        return info == null || (stayedBlocked && info.getThreadState() == Thread.State.RUNNABLE)
                ? now
                : info.getThreadState();
    }

    @SuppressWarnings("deprecation") // Java 17 has no threadId().
    private static long idOf(Thread thread) {
        return thread.getId();
    }

    long threadId() {
        return idOf(running.thread());
    }

    /** The thread that holds the lock that this one waits for. */
    long ownerId() {
        return info == null ? NO_THREAD : info.getLockOwnerId();
    }

    /** The object that others hold, if the task is a future. */
    Runnable task() {
        return QueuedTasks.original(running.task());
    }

    /** Such a future does not say which task it is waiting for. */
    boolean awaitsCompletableFuture() {
        return blocker != null && blocker.getClass().getEnclosingClass() == CompletableFuture.class;
    }
}

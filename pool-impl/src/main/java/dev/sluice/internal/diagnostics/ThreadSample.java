package dev.sluice.internal.diagnostics;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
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
import java.util.function.Supplier;
import java.util.stream.Stream;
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

    private static final int MAX_THREADS = 1_000;

    /** What is read before the stacks, which are slow to take: a future releases its task as it ends. */
    private record FirstRead(RunningTask running, Object task, Thread.State state) {
        FirstRead(RunningTask running) {
            this(running, Wrapper.unwrap(running.task()), running.thread().getState());
        }
    }

    /** Samples the threads that {@code busy} lists. It is asked both before and after their stacks are taken. */
    static List<ThreadSample> ofAll(Supplier<Stream<RunningTask>> busy, ThreadMXBean jvm) {
        List<FirstRead> reads =
                busy.get().limit(MAX_THREADS).map(FirstRead::new).toList();
        long[] ids = reads.stream().mapToLong(read -> idOf(read.running)).toArray();
        ThreadInfo[] infos = ids.length == 0 ? new ThreadInfo[0] : jvm.getThreadInfo(ids, StackFrames.MAX_DEPTH);
        List<StackTraceElement[]> stacks = new ArrayList<>();
        for (int i = 0; i < infos.length; i++) {
            stacks.add(infos[i] == null ? reads.get(i).running.thread().getStackTrace() : infos[i].getStackTrace());
        }
        Set<Runnable> stillRunning = Sets.newIdentityHashSet();
        busy.get().forEach(running -> stillRunning.add(running.task()));
        List<String> names = TaskNames.ofRunning(Lists.transform(reads, FirstRead::task), stacks);
        List<ThreadSample> samples = new ArrayList<>();
        for (int i = 0; i < infos.length; i++) {
            FirstRead read = reads.get(i);
            // A worker that has left a future which had ended was between tasks, and its stack is another task's.
            if (!(read.task instanceof Wrapper) || stillRunning.contains(read.running.task())) {
                List<StackTraceElement> stack = StackFrames.ofTask(stacks.get(i));
                Object blocker = LockSupport.getBlocker(read.running.thread());
                samples.add(new ThreadSample(
                        read.running, names.get(i), stateOf(read, infos[i]), stack, blocker, infos[i]));
            }
        }
        return samples;
    }

    /** {@code ThreadInfo} says RUNNABLE when it finds no owner for the monitor, as when a parked virtual thread has it. */
    private static Thread.State stateOf(FirstRead before, @Nullable ThreadInfo info) {
        Thread.State now = before.running.thread().getState();
        boolean stayedBlocked = before.state == Thread.State.BLOCKED && now == Thread.State.BLOCKED;
        return info == null || (stayedBlocked && info.getThreadState() == Thread.State.RUNNABLE)
                ? now
                : info.getThreadState();
    }

    @SuppressWarnings("deprecation") // Java 17 has no threadId().
    private static long idOf(RunningTask running) {
        return running.thread().getId();
    }

    long threadId() {
        return idOf(running);
    }

    /** The thread that holds the lock that this one waits for. */
    long ownerId() {
        return info == null ? NO_THREAD : info.getLockOwnerId();
    }

    /** The task as it was given to {@code execute}. If it is a future, other threads may be parked on it. */
    Runnable task() {
        return QueuedTasks.original(running.task());
    }

    /** Such a future does not say which task it is waiting for. */
    boolean awaitsCompletableFuture() {
        return blocker != null && blocker.getClass().getEnclosingClass() == CompletableFuture.class;
    }
}

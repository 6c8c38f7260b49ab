package dev.sluice.internal.watch;

import dev.sluice.internal.pool.Running;
import dev.sluice.internal.task.DecoratedRunnable;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One busy thread, as a dump found it.
 *
 * @param blocker what it is parked on, if anything
 * @param info what the JVM knows of its locks; null for a virtual thread
 */
record Sighting(
        Running running,
        String label,
        Thread.State state,
        List<StackTraceElement> stack,
        @Nullable Object blocker,
        @Nullable ThreadInfo info) {

    static final int DEEPEST = 256;
    static final long NO_THREAD = -1;

    private static final String RUNNER = "dev.sluice.internal.pool.TaskRunner";
    private static final Pattern WRAPPERS = Pattern.compile("dev\\.sluice\\.(internal|api)\\..*");

    static List<Sighting> of(List<Running> tasks, ThreadMXBean jvm) {
        long[] ids = tasks.stream().mapToLong(task -> idOf(task.thread())).toArray();
        ThreadInfo[] infos = ids.length == 0 ? new ThreadInfo[0] : jvm.getThreadInfo(ids, DEEPEST);
        List<Sighting> sightings = new ArrayList<>();
        for (int i = 0; i < infos.length; i++) {
            Running task = tasks.get(i);
            ThreadInfo info = infos[i];
            List<StackTraceElement> stack = ofTask(info == null ? task.thread().getStackTrace() : info.getStackTrace());
            sightings.add(new Sighting(
                    task,
                    Labels.of(task, () -> stack),
                    info == null ? task.thread().getState() : info.getThreadState(),
                    stack,
                    LockSupport.getBlocker(task.thread()),
                    info));
        }
        return sightings;
    }

    /** The frames down to the task's own, so that threads look alike however their tasks were submitted. */
    static List<StackTraceElement> ofTask(StackTraceElement[] frames) {
        List<StackTraceElement> stack = Arrays.stream(frames)
                .limit(DEEPEST)
                .takeWhile(frame -> !frame.getClassName().equals(RUNNER))
                .filter(frame -> !Labels.isLambdaShim(frame))
                .toList();
        int end = stack.size();
        while (end > 0 && WRAPPERS.matcher(stack.get(end - 1).getClassName()).matches()) {
            end--;
        }
        return end == 0 ? stack : stack.subList(0, end);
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
        return DecoratedRunnable.original(running.task());
    }

    /** Such a future does not say which task it is waiting for. */
    boolean awaitsCompletableFuture() {
        return blocker != null && blocker.getClass().getEnclosingClass() == CompletableFuture.class;
    }
}

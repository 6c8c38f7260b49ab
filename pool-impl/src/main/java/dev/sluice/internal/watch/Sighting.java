package dev.sluice.internal.watch;

import dev.sluice.internal.pool.Running;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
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

    static final int DEEPEST = 64;

    private static final String POOL_FRAMES = "dev.sluice.internal.pool.TaskRunner";

    @SuppressWarnings("deprecation") // Java 17 has no threadId().
    static List<Sighting> of(List<Running> tasks, ThreadMXBean jvm) {
        long[] ids = tasks.stream().mapToLong(task -> task.thread().getId()).toArray();
        ThreadInfo[] infos = ids.length == 0 ? new ThreadInfo[0] : jvm.getThreadInfo(ids, DEEPEST);
        List<Sighting> sightings = new ArrayList<>();
        for (int i = 0; i < infos.length; i++) {
            Running task = tasks.get(i);
            ThreadInfo info = infos[i];
            StackTraceElement[] frames = info == null ? task.thread().getStackTrace() : info.getStackTrace();
            sightings.add(new Sighting(
                    task,
                    Labels.of(task.task()),
                    info == null ? task.thread().getState() : info.getThreadState(),
                    Arrays.stream(frames)
                            .limit(DEEPEST)
                            .takeWhile(frame -> !frame.getClassName().equals(POOL_FRAMES))
                            .toList(),
                    LockSupport.getBlocker(task.thread()),
                    info));
        }
        return sightings;
    }

    /** Such a future does not say which task it is waiting for. */
    boolean awaitsCompletableFuture() {
        return blocker != null && blocker.getClass().getEnclosingClass() == CompletableFuture.class;
    }
}

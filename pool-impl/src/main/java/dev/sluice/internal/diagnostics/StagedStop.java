package dev.sluice.internal.diagnostics;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.api.PoolStats;
import dev.sluice.api.StopReport;
import dev.sluice.api.internal.StopReportImpl;
import dev.sluice.internal.callback.Callbacks;
import dev.sluice.internal.pool.PoolCore;
import dev.sluice.internal.task.HandedBackTask;
import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.worker.RunningTask;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Drains a pool, then interrupts it, then ends the futures of whatever is left. */
public final class StagedStop {

    /** How often a stop at exit asks whether only tasks that never return are left. */
    private static final long POLL_NANOS = 20_000_000;

    private final PoolCore pool;
    private final boolean atExit;
    private boolean interrupted;

    // Read once workers take no more tasks, and before they are interrupted.
    private long endedBeforeInterrupt;
    private Supplier<List<String>> runningBeforeInterrupt = List::of;

    /** {@code atExit} says that the JVM is exiting, which a task may have asked for. */
    public StagedStop(PoolCore pool, boolean atExit) {
        this.atExit = atExit;
        this.pool = pool;
    }

    public StopReport run(Duration grace, Duration afterInterrupt) {
        StackSpace.checkAmple();
        checkWait("grace", grace);
        checkWait("afterInterrupt", afterInterrupt);
        checkState(
                !pool.isOwnThread(),
                "stop was called from a task of pool \"%s\", which would wait for itself. Call shutdown() there.",
                pool.name());
        PoolStats before = pool.stats();
        List<Runnable> unrun = List.of();
        List<String> interruptedTasks = List.of();
        List<String> stuck = List.of();
        pool.lifecycle().shutdown();
        boolean terminated = await(grace);
        if (!terminated) {
            unrun = pool.lifecycle().shutdownNow(this::recordRunning);
            cancelAll(unrun.stream().filter(task -> !(task instanceof HandedBackTask<?>)), QueuedTasks::cancel);
            terminated = await(afterInterrupt);
            long ended = pool.endedOnWorkers();
            List<RunningTask> left = pool.running().toList();
            stuck = TaskNames.withThreads(left);
            interruptedTasks = namesOfInterrupted(ended + left.size());
            cancelAll(
                    left.stream()
                            .map(running -> QueuedTasks.original(running.task()))
                            .filter(Future.class::isInstance),
                    future -> ((Future<?>) future).cancel(true));
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return new StopReportImpl(terminated, pool.stats().minus(before), unrun, interruptedTasks, stuck);
    }

    private void recordRunning() {
        endedBeforeInterrupt = pool.endedOnWorkers();
        runningBeforeInterrupt = TaskNames.later(pool.running().toList());
    }

    /** A task that a worker had taken but not begun was not listed as running, and shows only in the count. */
    private List<String> namesOfInterrupted(long endedOrStuck) {
        List<String> names = new ArrayList<>(runningBeforeInterrupt.get());
        while (names.size() < endedOrStuck - endedBeforeInterrupt) {
            names.add("a task that was just starting");
        }
        return List.copyOf(names);
    }

    /** Cancelling runs users' code, which must not keep the other futures from ending, whether it throws or blocks. */
    private void cancelAll(Stream<Runnable> tasks, Consumer<Runnable> cancel) {
        pool.lifecycle().inTransition(() -> tasks.forEach(task -> Callbacks.run(() -> cancelOrLog(task, cancel))));
    }

    private void cancelOrLog(Runnable task, Consumer<Runnable> cancel) {
        try {
            cancel.accept(task);
        } catch (RuntimeException | Error e) {
            Log.log(Level.WARNING, pool.name(), "a future threw as it was cancelled", e);
        }
    }

    /** An interrupt ends this wait and skips the next, but every stage is still carried out. */
    private boolean await(Duration limit) {
        try {
            long nanos = interrupted ? 0 : NANOSECONDS.convert(limit);
            return atExit ? awaitAllButExiting(nanos) : pool.lifecycle().awaitTermination(nanos);
        } catch (InterruptedException e) {
            interrupted = true;
            return false;
        }
    }

    /** A task that has called {@code System.exit} is waiting for this stop, and never returns. */
    private boolean awaitAllButExiting(long nanos) throws InterruptedException {
        Platform clock = Platform.system();
        long start = clock.startOfWait(nanos);
        while (!pool.lifecycle().awaitTermination(Math.min(clock.remaining(start, nanos), POLL_NANOS))) {
            if (clock.remaining(start, nanos) <= 0 || onlyExitingTasksAreLeft()) {
                return false;
            }
        }
        return true;
    }

    private boolean onlyExitingTasksAreLeft() {
        PoolStats stats = pool.stats();
        List<RunningTask> running = pool.running().toList();
        boolean timersCanRun =
                stats.scheduled() > 0 && running.size() < pool.config().maxThreads();
        return !running.isEmpty()
                && running.size() == stats.threads()
                && !timersCanRun
                && running.stream().allMatch(task -> isExiting(task.thread()));
    }

    private static boolean isExiting(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .anyMatch(frame -> frame.getClassName().equals(Runtime.class.getName())
                        && frame.getMethodName().equals("exit"));
    }

    private static void checkWait(String name, Duration wait) {
        requireNonNull(wait, () -> name + " is null. Give a duration, such as Duration.ofSeconds(30).");
        checkArgument(!wait.isNegative(), "%s is %s, but must not be negative. Use zero not to wait.", name, wait);
    }
}

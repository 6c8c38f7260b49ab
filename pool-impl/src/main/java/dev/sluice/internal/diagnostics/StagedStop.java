package dev.sluice.internal.diagnostics;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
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
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Drains a pool, then interrupts it, then ends the futures of whatever is left. */
public final class StagedStop {

    /** How often a stop at exit asks whether only tasks that never return are left. */
    private static final long LOOK_EVERY = 20_000_000;

    private final PoolCore core;
    private final boolean atExit;
    private boolean interrupted;

    /** {@code atExit} says that the JVM is exiting, which a task may have asked for. */
    public StagedStop(PoolCore core, boolean atExit) {
        this.atExit = atExit;
        this.core = core;
    }

    public StopReport run(Duration grace, Duration afterInterrupt) {
        StackSpace.checkAmple();
        check("grace", grace);
        check("afterInterrupt", afterInterrupt);
        checkState(
                !core.isOwnThread(),
                "stop was called from a task of pool \"%s\", which would wait for itself. Call shutdown() there.",
                core.name());
        PoolStats before = core.stats();
        List<Runnable> unrun = List.of();
        List<String> cutShort = List.of();
        List<String> stuck = List.of();
        core.lifecycle().shutdown();
        boolean terminated = await(grace);
        if (!terminated) {
            Witness witness = new Witness();
            unrun = core.lifecycle().shutdownNow(witness::look);
            cancelAll(unrun.stream()
                    .filter(task -> !(task instanceof HandedBackTask<?>))
                    .<Runnable>map(task -> () -> QueuedTasks.cancel(task)));
            terminated = await(afterInterrupt);
            long ended = core.endedOnWorkers();
            List<RunningTask> left = core.running().toList();
            stuck = TaskNames.withThreads(left);
            cutShort = witness.interrupted(ended + left.size());
            cancelAll(left.stream()
                    .map(running -> QueuedTasks.original(running.task()))
                    .filter(Future.class::isInstance)
                    .<Runnable>map(future -> () -> ((Future<?>) future).cancel(true)));
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return new StopReportImpl(terminated, core.stats().minus(before), unrun, cutShort, stuck);
    }

    /** Cancelling runs users' code, which must not keep the other futures from ending, whether it throws or blocks. */
    private void cancelAll(Stream<Runnable> cancels) {
        core.lifecycle().inTransition(() -> cancels.forEach(cancel -> Callbacks.run(() -> contain(cancel))));
    }

    private void contain(Runnable cancel) {
        try {
            cancel.run();
        } catch (RuntimeException | Error e) {
            Log.log(Level.WARNING, core.name(), "a future threw as it was cancelled", e);
        }
    }

    /** An interrupt ends this wait and skips the next, but every stage is still carried out. */
    private boolean await(Duration limit) {
        try {
            long nanos = interrupted ? 0 : NANOSECONDS.convert(limit);
            return atExit ? awaitAllButExiting(nanos) : core.lifecycle().awaitTermination(nanos);
        } catch (InterruptedException e) {
            interrupted = true;
            return false;
        }
    }

    /** A task that has called {@code System.exit} is waiting for this stop, and never returns. */
    private boolean awaitAllButExiting(long nanos) throws InterruptedException {
        Platform clock = Platform.system();
        long start = clock.startOfWait(nanos);
        while (!core.lifecycle().awaitTermination(Math.min(clock.remaining(start, nanos), LOOK_EVERY))) {
            if (clock.remaining(start, nanos) <= 0 || onlyExitingTasksAreLeft()) {
                return false;
            }
        }
        return true;
    }

    private boolean onlyExitingTasksAreLeft() {
        PoolStats stats = core.stats();
        List<RunningTask> running = core.running().toList();
        boolean timersCanRun =
                stats.scheduled() > 0 && running.size() < core.config().maxThreads();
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

    private static void check(String name, Duration wait) {
        requireNonNull(wait, () -> name + " is null. Give a duration, such as Duration.ofSeconds(30).");
        checkArgument(!wait.isNegative(), "%s is %s, but must not be negative. Use zero not to wait.", name, wait);
    }

    /** Notes what is running once workers take no more tasks, and before they are interrupted. */
    private final class Witness {

        private record Look(long ended, Supplier<List<String>> running) {}

        private Look seen = new Look(0, List::of);

        void look() {
            seen = new Look(
                    core.endedOnWorkers(), TaskNames.later(core.running().toList()));
        }

        /** A task that a worker had taken but not begun was not to be seen, and shows only in the count. */
        List<String> interrupted(long endedOrStuck) {
            Look then = seen;
            List<String> running = then.running.get();
            int unseen = Ints.saturatedCast(Math.max(0, endedOrStuck - then.ended - running.size()));
            return ImmutableList.copyOf(
                    Iterables.concat(running, Collections.nCopies(unseen, "a task that was just starting")));
        }
    }
}

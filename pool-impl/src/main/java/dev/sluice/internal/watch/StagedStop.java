package dev.sluice.internal.watch;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.api.PoolStats;
import dev.sluice.api.StopReport;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Running;
import dev.sluice.internal.task.DecoratedRunnable;
import dev.sluice.internal.task.Endings;
import dev.sluice.internal.task.HandedBack;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;

/** Drains a pool, then interrupts it, then ends the futures of whatever is left. */
public final class StagedStop {

    private final Manager manager;
    private boolean interrupted;

    public StagedStop(Manager manager) {
        this.manager = manager;
    }

    public StopReport run(Duration grace, Duration afterInterrupt) {
        check("grace", grace);
        check("afterInterrupt", afterInterrupt);
        checkState(
                !manager.isOwnThread(),
                "stop was called from a task of pool \"%s\", which would wait for itself. Call shutdown() there.",
                manager.name());
        PoolStats before = manager.stats();
        List<Runnable> unrun = List.of();
        List<String> cutShort = List.of();
        List<String> stuck = new ArrayList<>();
        manager.shutdown();
        boolean terminated = await(grace);
        if (!terminated) {
            cutShort =
                    manager.running().map(running -> Labels.of(running.task())).toList();
            unrun = manager.shutdownNow();
            unrun.stream().filter(task -> !(task instanceof HandedBack<?>)).forEach(Endings::abandon);
            terminated = await(afterInterrupt);
            for (Running running : manager.running().toList()) {
                stuck.add(
                        Labels.of(running.task()) + " on \"" + running.thread().getName() + "\"");
                if (DecoratedRunnable.original(running.task()) instanceof Future<?> future) {
                    future.cancel(true);
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return new StopReport(terminated, manager.stats().minus(before), unrun, cutShort, stuck);
    }

    /** An interrupt ends this wait and skips the next, but every stage is still carried out. */
    private boolean await(Duration limit) {
        try {
            return manager.awaitTermination(interrupted ? 0 : NANOSECONDS.convert(limit));
        } catch (InterruptedException e) {
            interrupted = true;
            return false;
        }
    }

    private static void check(String name, Duration wait) {
        requireNonNull(wait, () -> name + " is null. Give a duration, such as Duration.ofSeconds(30).");
        checkArgument(!wait.isNegative(), "%s is %s, but must not be negative. Use zero not to wait.", name, wait);
    }
}

package dev.sluice.internal.watch;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.StopReport;
import dev.sluice.internal.pool.Log;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Running;
import dev.sluice.internal.task.DecoratedRunnable;
import dev.sluice.internal.task.Endings;
import dev.sluice.internal.task.HandedBack;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Collections;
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
        List<String> stuck = List.of();
        manager.shutdown();
        boolean terminated = await(grace);
        if (!terminated) {
            Witness witness = new Witness();
            manager.addListener(witness);
            unrun = manager.shutdownNow();
            manager.removeListener(witness);
            unrun.stream()
                    .filter(task -> !(task instanceof HandedBack<?>))
                    .forEach(task -> contain(() -> Endings.abandon(task)));
            terminated = await(afterInterrupt);
            long ended = manager.endedOnWorkers();
            List<Running> left = manager.running().toList();
            stuck = left.stream().map(Labels::withThread).toList();
            cutShort = witness.interrupted(ended + left.size());
            for (Running running : left) {
                if (DecoratedRunnable.original(running.task()) instanceof Future<?> future) {
                    contain(() -> future.cancel(true));
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return new StopReport(terminated, manager.stats().minus(before), unrun, cutShort, stuck);
    }

    /** Cancelling a user's own future runs the user's code, which must not keep the other futures from ending. */
    private void contain(Runnable cancel) {
        try {
            cancel.run();
        } catch (RuntimeException e) {
            Log.log(Level.WARNING, manager.name(), "a future threw as it was cancelled", e);
        }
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

    /** Notes what is running once workers take no more tasks, and before they are interrupted. */
    private final class Witness implements PoolListener {

        private record Look(long ended, List<String> running) {}

        private volatile Look seen = look(); // This one stands if the pool is stopping already.

        private Look look() {
            return new Look(
                    manager.endedOnWorkers(), manager.running().map(Labels::of).toList());
        }

        @Override
        public void stateChanged(PoolState state) {
            if (state == PoolState.STOP) {
                seen = look();
            }
        }

        /** A task that a worker had taken but not begun was not to be seen, and shows only in the count. */
        List<String> interrupted(long endedOrStuck) {
            Look then = seen;
            int unseen = Ints.saturatedCast(Math.max(0, endedOrStuck - then.ended - then.running.size()));
            return ImmutableList.copyOf(
                    Iterables.concat(then.running, Collections.nCopies(unseen, "a task that was just starting")));
        }
    }
}

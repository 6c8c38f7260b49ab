package dev.sluice;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Stopwatch;
import dev.sluice.internal.cancel.CancelScope;
import dev.sluice.internal.schedule.TaskScheduler;
import dev.sluice.internal.time.ManualTime;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Waits, for one call of {@link ManualClock#advance}, until its pools are <em>at rest</em>: nothing more can happen in them
 * until the time moves. It polls, since a task that blocks tells nobody.
 */
final class RestDetector {

    private static final long POLL_NANOS = MILLISECONDS.toNanos(1);

    /** Polls are counted, and not time, so that a pause of the whole JVM counts only once. */
    private static final int BLOCKED_POLLS = 100;

    /** @param serial which of that thread's tasks it is */
    private record Task(Thread thread, long serial) {}

    private final ManualTime time;
    private final List<PoolImpl> pools;
    private final Duration limit;
    private final InstantSource clock;

    /** The tasks that were blocked before the time moved. They are not waited for while they stay blocked. */
    private Set<Task> earlier = Set.of();

    RestDetector(ManualTime time, List<PoolImpl> pools, Duration limit, InstantSource clock) {
        checkState(
                pools.stream().noneMatch(pool -> pool.core.isOwnThread()),
                "advance was called from a task on this clock, which would wait for itself. Use skip(...) there.");
        this.time = time;
        this.pools = pools;
        this.limit = limit;
        this.clock = clock;
    }

    void awaitEarlierTasks() {
        await(() -> staysAtRest(thread -> running().stream().anyMatch(task -> task.thread == thread)));
        earlier = running();
    }

    void awaitRest() {
        await(() -> isAtRest(this::isInEarlierTask));
    }

    /** At rest, a task may still be waiting on one of Sluice's futures, and a due timer may be waiting for a thread. */
    void awaitDueTasks() {
        await(() -> staysAtRest(this::isInEarlierTask)
                && earlier.containsAll(running())
                && pools.stream().noneMatch(RestDetector::hasDueTimer));
    }

    private static boolean hasDueTimer(PoolImpl pool) {
        return !pool.isPaused()
                && pool.core.children().stream().anyMatch(child -> child instanceof TaskScheduler && child.hasTask());
    }

    /** A thread that has just been woken looks blocked until it runs, so a blocked one must be seen so for a while. */
    private boolean staysAtRest(Predicate<Thread> mayBlock) {
        for (int polls = 0; polls < BLOCKED_POLLS && !isAtRest(thread -> false); polls++) {
            if (!isAtRest(mayBlock)) {
                return false;
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
        return isAtRest(mayBlock);
    }

    private boolean isAtRest(Predicate<Thread> mayBlock) {
        long before = time.changes(); // A thread could otherwise wake one that has been read already, and then park.
        return pools.stream().noneMatch(pool -> pool.core.hasCallbacks())
                && time.awakeThreads().stream().allMatch(thread -> mayBlock.test(thread) && isBlocked(thread))
                && time.changes() == before;
    }

    private boolean isInEarlierTask(Thread thread) {
        return !earlier.isEmpty()
                && running().stream().anyMatch(task -> task.thread == thread && earlier.contains(task));
    }

    private Set<Task> running() {
        return pools.stream()
                .flatMap(pool -> pool.core.running())
                .map(task -> new Task(task.thread(), task.serial()))
                .collect(toSet());
    }

    private boolean isBlocked(Thread thread) {
        if (time.isParked(thread) || CancelScope.isHoldingInterruptOf(thread)) {
            return false; // It has been woken, or is about to be.
        }
        boolean waking = thread.isInterrupted(); // Read first, since the thread clears it once it runs.
        return switch (thread.getState()) {
            case WAITING, TIMED_WAITING -> !waking;
            case BLOCKED -> true;
            default -> { // A platform thread that reads a socket counts as runnable.
                StackTraceElement[] stack = thread.getStackTrace();
                yield stack.length > 0 && stack[0].isNativeMethod();
            }
        };
    }

    private void await(BooleanSupplier condition) {
        Stopwatch waited = Stopwatch.createStarted();
        while (!condition.getAsBoolean()) {
            if (waited.elapsed().compareTo(limit) > 0) {
                throw new IllegalStateException("The clock stopped at " + clock.instant()
                        + ", since a task has not finished after " + limit
                        + " of real time. To move the time while a task computes, use skip(...).\n"
                        + pools.stream().map(pool -> pool.dump().toString()).collect(joining("\n")));
            }
            if (waited.elapsed(MILLISECONDS) == 0) {
                time.yieldNow();
            } else {
                LockSupport.parkNanos(POLL_NANOS);
            }
        }
    }
}

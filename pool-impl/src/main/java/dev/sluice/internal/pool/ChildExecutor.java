package dev.sluice.internal.pool;

import dev.sluice.api.Ending;
import dev.sluice.api.Monitored;
import dev.sluice.api.PoolState;
import dev.sluice.internal.executor.ExecutorContext;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An executor that runs on a pool's workers, and holds its waiting tasks itself: a lane, a keyed executor or the task
 * scheduler. This is what its pool needs in order to shut it down and to count its tasks. Workers see only its token.
 */
public interface ChildExecutor {

    ExecutorContext context();

    /** The lane or keyed executor that users hold for this, if there is one. */
    @Nullable
    Monitored publicView();

    PoolState state();

    /** The queued tasks, weakly consistent. */
    Stream<Runnable> waitingTasks();

    /** The enqueue times of the tasks that may be the oldest. */
    LongStream oldestEnqueueTimes();

    /** How many tasks have been accepted and have not ended. */
    long unfinished();

    /** Whether some task may need only a thread in order to start. */
    boolean hasTask();

    /** How many tasks wait for a thread, or for another task. */
    long queued();

    /** How many tasks are running without a thread, until their stages end. */
    int detached();

    /** Whether it has had such a task, so that it can run more tasks at once than the pool has threads. */
    boolean hasHadDetached();

    /** Whether the calling thread has ended the stage of a detached task, and is in its listeners or callbacks. */
    boolean isCurrentThreadFinishing();

    /** The keys that have halted. */
    default List<Object> haltedKeyList() {
        return List.of();
    }

    /** How many tasks wait for their time. */
    long scheduled();

    /** Whether some task is running, or needs only a thread in order to. */
    boolean isBusy();

    /** Takes out each queued task that matches, and records the ending that {@code ender} then gives it. */
    void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender);

    /** Like {@link #removeIf}, for every task that has not started. */
    void removeAll(Function<Runnable, Ending> ender);

    /** Called after the pool's settings or state have changed. It may be repeated. */
    void poolChanged();

    /** Called after its limit or its bound may have risen. It may be repeated. */
    void limitsChanged();

    /** Wakes a submitter that waits for room here, if there is one. It passes the signal on if it gets room. */
    void signalRoom();

    /** Finishes a change of its own state that an error may have interrupted. */
    void recover();
}

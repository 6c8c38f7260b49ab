package dev.sluice.internal.pool;

import dev.sluice.api.PoolStats;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.SubmitTarget;
import dev.sluice.internal.submit.Submitter;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.worker.RunningTask;
import dev.sluice.internal.workqueue.TokenQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a {@link ChildExecutor} may ask of its pool. */
public interface ParentPool {

    ExecutorContext context();

    /** Throws if the pool is on a plugged-in queue, which cannot have children. */
    TokenQueue tokenQueue();

    /** Null unless the pool was built with a {@code totalLaneCapacity}. */
    @Nullable
    LaneBound laneBound();

    Submitter submitterFor(SubmitTarget target);

    /** The pool's alarm scheduler of this name. Its thread ends with the pool. */
    AlarmScheduler alarmScheduler(String name);

    /** Throws if the child's name is taken. A pool that has been shut down waits until it has no child left. */
    void register(ChildExecutor child);

    /** Puts a child's new settings to work. It never throws. */
    void settingsChanged(ChildExecutor child);

    /** Never throws. */
    void unregister(ChildExecutor child);

    /** For a task that has been accepted: returns why the pool has no worker and cannot start one, if that is so. */
    @Nullable
    Throwable ensureWorker();

    /** See {@link PoolSignals#checkIdle}. */
    void checkIdle();

    /** Interrupts the workers that are in the child's {@linkplain WorkerHandle#enterScope scope}. */
    void interruptWorkersIn(ChildExecutor child);

    boolean isCurrentWorkerIn(ChildExecutor child);

    /** For statistics: what the workers are running, read one by one. */
    Stream<RunningTask> running();

    PoolStats statsOf(ChildExecutor child);
}

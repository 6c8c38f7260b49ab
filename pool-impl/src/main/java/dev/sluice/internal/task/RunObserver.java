package dev.sluice.internal.task;

import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.time.RunAlarm;
import dev.sluice.internal.util.Timestamps;
import org.jspecify.annotations.Nullable;

/**
 * The thread that runs a future, as that future sees it. The future reports here from inside its {@code run}, so that
 * the ending is recorded, and the worker is free, before anybody can read the result.
 */
public interface RunObserver extends EndObserver {

    /** Whether the caller is the observed thread, and not another that runs the same future. */
    boolean observesCurrentThread();

    /** Whether the observed thread is a worker, and not a submitter that runs its own task. */
    boolean isWorker();

    /** Whether the observed thread is a worker of {@code owner}'s pool. */
    boolean isWorkerOf(FutureOwner owner);

    /** The alarm that the observed thread keeps from task to task; or null if it is not a worker. */
    @Nullable
    RunAlarm runAlarm(AlarmScheduler alarms);

    /**
     * Returns whether it called listeners, who may have taken any time. {@code now} is the time, if the caller has just
     * read it, or else {@link Timestamps#UNKNOWN}.
     */
    boolean beforeBody(Object work, long now);

    /** For the task that is running. Returns null if its executor keeps no place for it once it has left this thread. */
    @Nullable
    DetachedRun newDetachedRun(TaskFuture<?> task);
}

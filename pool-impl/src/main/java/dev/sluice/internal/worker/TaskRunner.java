package dev.sluice.internal.worker;

import dev.sluice.api.Ending;
import dev.sluice.api.PoolListener;
import dev.sluice.internal.executor.DetachedPlace;
import dev.sluice.internal.executor.EndingRecorder;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.PoolControl;
import dev.sluice.internal.executor.SubmitTarget;
import dev.sluice.internal.queue.EnqueueTime;
import dev.sluice.internal.stats.Listeners;
import dev.sluice.internal.stats.StatsCounter;
import dev.sluice.internal.task.DecoratedRunnable;
import dev.sluice.internal.task.DetachedRun;
import dev.sluice.internal.task.FutureOwner;
import dev.sluice.internal.task.PoolFuture;
import dev.sluice.internal.task.QueuedTasks;
import dev.sluice.internal.task.RunObserver;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.time.RunAlarm;
import dev.sluice.internal.util.Backoff;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.Timestamps;
import org.jspecify.annotations.Nullable;

/** Runs tasks on one thread, tells the listeners, and records exactly one ending for each task. */
public final class TaskRunner implements RunObserver {

    private final Thread thread = Thread.currentThread();
    private final EndingRecorder ownRecorder;
    private final ExecutorContext context;
    private final PoolControl control;
    private final Platform platform;
    private final SubclassHooks hooks;
    private final EnqueueTime enqueueTime;
    private final boolean onWorker;
    private final StatsCounter.OnWorker childCounts = new StatsCounter.OnWorker();

    private final CurrentTask current = new CurrentTask();

    // Those of the running task, which may be a child executor's.
    private EndingRecorder recorder;
    private Listeners listeners;

    private boolean recorded;

    /** When the running task started, if it is being timed. */
    private long startedAt = Timestamps.UNKNOWN;

    private @Nullable RunAlarm runAlarm;

    private TaskRunner(EndingRecorder recorder, EnqueueTime enqueueTime, SubclassHooks hooks, boolean onWorker) {
        this.recorder = recorder;
        this.enqueueTime = enqueueTime;
        this.hooks = hooks;
        this.onWorker = onWorker;
        ownRecorder = recorder;
        context = recorder.context();
        control = context.poolControl();
        platform = context.platform();
        listeners = context.listeners();
    }

    /** For the calling thread, which is a worker. {@code recorder} is the one for the pool's own tasks. */
    public static TaskRunner forWorker(EndingRecorder recorder, EnqueueTime enqueueTime, SubclassHooks hooks) {
        return new TaskRunner(recorder, enqueueTime, hooks, true);
    }

    /** For a submitter that is to {@link #run} its rejected task itself. */
    public static TaskRunner forCaller(EndingRecorder recorder) {
        EnqueueTime enqueueTime = new EnqueueTime();
        enqueueTime.set(recorder.context().enqueueTimeNow());
        return new TaskRunner(recorder, enqueueTime, SubclassHooks.NONE, false);
    }

    /** Runs {@code task} between the subclass's hooks. What a plain task throws goes to the uncaught-exception handler. */
    public void runOnWorker(Runnable task, EndingRecorder itsRecorder) {
        use(itsRecorder);
        childCounts.countStart();
        while (!tryBegin(task)) {
            Backoff.afterError();
        }
        Throwable failure = hooks == SubclassHooks.NONE ? run(task) : runBetweenHooks(task);
        if (failure != null) {
            beforeCallbacks();
            Log.uncaught(context.name(), failure);
        }
    }

    /** Returns false if there is no memory, without which the task would fail too. */
    private boolean tryBegin(Runnable task) {
        try {
            // A pause may have begun after the worker's last check, and this task have been submitted during it.
            // Taking the task has ordered this read after that pause, so it can be opaque.
            for (long word = control.getOpaque(); PoolControl.isPaused(word); word = control.get()) {
                current.clear();
                setQueueAlarm(task);
                control.awaitChangeFrom(word);
            }
            current.set(task);
            return true;
        } catch (Error noMemory) {
            return false;
        }
    }

    /** For a task that is about to wait outside the queue, where no sweep would find it. */
    private static void setQueueAlarm(Runnable task) {
        if (task instanceof TaskFuture<?> future) {
            future.watchQueueLimit(null);
        }
    }

    private void use(EndingRecorder itsRecorder) {
        if (recorder != itsRecorder) { // It seldom changes, and storing a reference costs a collector's barrier.
            recorder = itsRecorder;
            listeners = itsRecorder.context().listeners();
            childCounts.switchTo(itsRecorder.context().counters());
        }
    }

    /** Lets go of the last task, its child executor and its alarm, so that an idle worker keeps none of them alive. */
    public void clear() {
        use(ownRecorder);
        clearRunAlarm();
        current.clear();
    }

    /** For another thread: the task that is running, or that has just run. */
    @Nullable
    RunningTask running(long serial) {
        Runnable task = current.get();
        return task == null ? null : new RunningTask(thread, task, recorder, serial, startedAt);
    }

    private @Nullable Throwable runBetweenHooks(Runnable task) {
        try {
            setQueueAlarm(task);
            hooks.beforeExecute(thread, task);
        } catch (Throwable thrown) {
            failUnrun(task, thrown);
            return thrown;
        }
        Throwable failure = run(task);
        beforeCallbacks();
        try {
            hooks.afterExecute(task, failure);
        } catch (Throwable thrown) {
            Log.uncaught(context.name(), thrown);
        }
        return failure;
    }

    /** Returns what a plain task threw. A future keeps its task's failure. */
    public @Nullable Throwable run(Runnable task) {
        PoolFuture<?> future = PoolFuture.of(task);
        if (future == null) {
            return runPlain(task);
        }
        recorded = false;
        try {
            future.runObserved(this);
        } catch (Throwable thrown) { // Not the task's failure, but an error in the future itself.
            if (!recorded) {
                afterBody(task, null);
                failUnrun(task, thrown);
            }
            return thrown;
        }
        if (!recorded) { // The future had been cancelled, or run by somebody else.
            afterBody(task, null);
            recordEnding(future.externalEnding());
        }
        return null;
    }

    private @Nullable Throwable runPlain(Runnable task) {
        Throwable failure = null;
        beforeBody(task, Timestamps.UNKNOWN);
        try {
            if (task instanceof DecoratedRunnable decorated) {
                decorated.runObserved(this);
            } else {
                task.run();
            }
        } catch (Throwable thrown) {
            failure = thrown;
        }
        afterBody(task, failure);
        record(failure == null ? Ending.COMPLETED : Ending.FAILED);
        return failure;
    }

    private void failUnrun(Runnable task, Throwable cause) {
        listeners.taskFailed(task, cause);
        recordEnding(Ending.FAILED);
        beforeCallbacks();
        try {
            QueuedTasks.fail(task, cause);
        } catch (Throwable thrown) { // A future that Sluice did not make runs users' code as it is cancelled.
            Log.uncaught(context.name(), thrown);
        }
    }

    @Override
    public boolean observesCurrentThread() {
        return Thread.currentThread() == thread;
    }

    @Override
    public boolean isWorker() {
        return onWorker;
    }

    @Override
    public boolean isWorkerOf(FutureOwner owner) {
        return onWorker
                && owner instanceof SubmitTarget target
                && target.context().poolControl() == control;
    }

    @Override
    public @Nullable RunAlarm runAlarm(AlarmScheduler alarms) {
        if (onWorker && (runAlarm == null || !runAlarm.isOn(alarms))) { // Another pool may have forwarded the task.
            clearRunAlarm();
            runAlarm = new RunAlarm(alarms);
        }
        return runAlarm;
    }

    private void clearRunAlarm() {
        if (runAlarm != null) {
            runAlarm.cancel();
            runAlarm = null;
        }
    }

    @Override
    public boolean beforeBody(Object work, long now) {
        boolean timing = listeners.isTiming();
        if (timing) {
            startedAt = now != Timestamps.UNKNOWN ? now : Timestamps.of(platform.nanoTime());
            long enqueued = enqueueTime.take();
            listeners.taskStarted(
                    work,
                    enqueued == Timestamps.UNKNOWN ? PoolListener.UNKNOWN_WAIT : Math.max(0, startedAt - enqueued));
        }
        return timing;
    }

    @Override
    public @Nullable DetachedRun newDetachedRun(TaskFuture<?> task) {
        DetachedPlace place = recorder.newDetachedPlace(task);
        return place == null ? null : new DetachedRunner(place, startedAt, this::onDetached);
    }

    /** The thread's part of the task counts as busy time. The rest is recorded where the task ends. */
    private void onDetached() {
        if (startedAt != Timestamps.UNKNOWN) {
            recorder.context().counters().addBusyNanos(platform.nanoTime() - startedAt);
            startedAt = Timestamps.UNKNOWN;
        }
        recorded = true;
    }

    @Override
    public void afterBody(Object work, @Nullable Throwable failure) {
        if (startedAt != Timestamps.UNKNOWN) {
            long ran = platform.nanoTime() - startedAt;
            startedAt = Timestamps.UNKNOWN;
            if (onWorker) {
                recorder.context().counters().addBusyNanos(ran);
            }
            listeners.taskFinished(work, ran);
        }
        if (failure != null) {
            listeners.taskFailed(work, failure);
        }
    }

    @Override
    public void recordEnding(Ending ending) {
        recorded = true;
        record(ending);
    }

    private void record(Ending ending) {
        childCounts.countEnding(ending);
        recorder.recordEnding(ending);
    }

    @Override
    public void beforeCallbacks() {
        recorder.beforeCallbacks();
    }
}

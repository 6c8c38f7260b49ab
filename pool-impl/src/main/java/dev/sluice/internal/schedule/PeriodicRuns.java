package dev.sluice.internal.schedule;

import com.google.common.base.CharMatcher;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Labelled;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.SubmitTarget;
import dev.sluice.internal.schedule.PeriodicTask.Series;
import dev.sluice.internal.submit.Submitter;
import dev.sluice.internal.task.EndObserver;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.task.Wrapper;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.util.Backoff;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Log.Message;
import dev.sluice.internal.wait.Permits;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The steps before and after each run of a periodic task. They are made on a worker, and wait for memory if they must,
 * since no other thread could find the task.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>A task is scheduled again only after its run has ended, so its runs never overlap.
 *   <li>A shutdown cancels every periodic task. It changes the state and then looks for them. A worker adds its task to
 *       {@link #running}, or schedules it again, and then reads the state. At least one sees the other.
 * </ol>
 */
final class PeriodicRuns {

    private static final Message NO_TIMER_THREAD =
            new Message("could not start the timer thread, and will keep trying");

    private final Submitter submitter;
    private final ExecutorContext context;
    private final AlarmScheduler alarms;
    private final DueTasks due;
    private final Permits permits;
    private final BooleanSupplier isOpen;
    private final Set<PeriodicTask> running = ConcurrentHashMap.newKeySet();

    PeriodicRuns(Submitter submitter, AlarmScheduler alarms, DueTasks due, Permits permits, BooleanSupplier isOpen) {
        this.submitter = submitter;
        this.alarms = alarms;
        this.due = due;
        this.permits = permits;
        this.isOpen = isOpen;
        context = submitter.target().context();
    }

    /** Cancels the futures of the tasks that are in a run, which may never end. It does not stop the runs. */
    void cancelRunning() {
        running.forEach(ScheduledTask::cancelUnqueued);
    }

    /** Returns the future of the next run, for the worker to run. */
    TaskFuture<?> beforeRun(PeriodicTask task, Series series) {
        TaskFuture<?> run = newRun(task, series);
        if (!isOpen.getAsBoolean()) { // Invariant 2.
            task.cancelUnqueued();
        }
        task.begin(run);
        return run;
    }

    private TaskFuture<?> newRun(PeriodicTask task, Series series) {
        SubmitTarget scheduler = submitter.target();
        while (true) {
            try {
                running.add(task);
                Callable<Boolean> work = submitter.withDeadlines(series.work(), scheduler.deadlines());
                return series.afterFailure() == AfterFailure.HALT && work != series.work()
                        ? new RunWithDeadline(work, scheduler, task)
                        : new TaskFuture<>(work, scheduler);
            } catch (Error noMemory) {
                Backoff.afterError();
            }
        }
    }

    /** Schedules the task again, or ends it and releases its permit. */
    void afterRun(PeriodicTask task, Series series, @Nullable Throwable failure) {
        running.remove(task);
        task.advance(series, alarms.now());
        if (failure == null) {
            reschedule(task);
        } else if (series.afterFailure() == AfterFailure.CONTINUE) {
            logFailure(series, "goes on", failure);
            reschedule(task);
        } else {
            logFailure(series, "will not run again", failure);
            permits.release(1); // First, so that a caller who sees the failure has room to schedule the task anew.
            task.fail(failure);
        }
    }

    private void logFailure(Series series, String consequence, Throwable failure) {
        try {
            Object own = Wrapper.unwrap(series.work());
            String task = own instanceof Labelled labelled
                    ? CharMatcher.javaIsoControl().replaceFrom(labelled.label(), '?')
                    : own.getClass().getName();
            Log.log(Level.WARNING, context.name(), "the periodic " + task + " failed, and " + consequence, failure);
        } catch (RuntimeException | Error thrown) {
            // Only the log line is lost. The failure has been counted.
        }
    }

    private void reschedule(PeriodicTask task) {
        if (!tryReschedule(task)) {
            task.cancelUnqueued();
            permits.release(1);
        } else if (!isOpen.getAsBoolean()) { // Invariant 2.
            task.cancelNow(false);
            // That does nothing if it was cancelled just before it was added, and no worker will take it now.
            if (due.remove(task)) {
                permits.release(1);
            }
        }
    }

    /** Returns false if the task has ended, or the pool has been shut down. */
    private boolean tryReschedule(PeriodicTask task) {
        while (isOpen.getAsBoolean() && !task.isDone()) {
            try {
                if (task.time() <= alarms.now()) {
                    due.addOverdue(task, context.enqueueTimeNow()); // No signal: this worker is draining already.
                    return true;
                }
                boolean added = alarms.add(task);
                ensureTimerThread();
                return added;
            } catch (Error noMemory) {
                Backoff.afterError();
            }
        }
        return false;
    }

    private void ensureTimerThread() {
        try {
            alarms.ensureThread();
        } catch (RuntimeException | Error noThread) {
            context.recovery().request();
            Log.warn(context.name(), NO_TIMER_THREAD, noThread);
        }
    }

    /** A run that fails its periodic task as soon as its deadline passes, since the run itself may never exit. */
    private static final class RunWithDeadline extends TaskFuture<Boolean> {
        private final PeriodicTask task;

        RunWithDeadline(Callable<Boolean> work, SubmitTarget scheduler, PeriodicTask task) {
            super(work, scheduler);
            this.task = task;
        }

        @Override
        protected void onDone(@Nullable EndObserver observer) {
            Throwable failure = failure();
            if (observer == null && failure != null) {
                task.fail(failure);
            }
            super.onDone(observer);
        }
    }
}

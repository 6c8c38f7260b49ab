package dev.sluice.internal.schedule;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.ListenableScheduledFuture;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.lane.FifoLane;
import dev.sluice.internal.lane.LaneDispatcher;
import dev.sluice.internal.pool.ParentPool;
import dev.sluice.internal.queue.EnqueueTime;
import dev.sluice.internal.schedule.PeriodicTask.Series;
import dev.sluice.internal.submit.Submitter;
import dev.sluice.internal.task.Callables;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.time.AbstractAlarm;
import dev.sluice.internal.time.Alarm;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.wait.StripedPermits;
import dev.sluice.internal.worker.WorkerHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The child executor of a pool's delayed and periodic tasks. A task waits for its time as an alarm, and then for a
 * worker among the {@link DueTasks}. It holds its permit until its last run has ended, so it is never rejected once due.
 */
public final class TaskScheduler extends FifoLane implements LaneDispatcher.TimedTasks {

    /** How soon to try again when a task is due and no worker can be started. */
    private static final long RETRY_NANOS = 100_000_000;

    private final AlarmScheduler alarms;
    private final Submitter submitter;
    private final DueTasks due = new DueTasks(queue);
    private final PeriodicRuns periodicRuns;
    private final boolean cancelOnShutdown;
    private final AtomicBoolean retrying = new AtomicBoolean();

    private final Recorder periodicRecorder = new Recorder() {
        @Override
        public void recordEnding(Ending ending) {} // The task keeps its permit for the next run.
    };

    public TaskScheduler(ParentPool pool, int maxTimers, boolean cancelOnShutdown) {
        super(
                pool,
                pool.context().name(),
                config -> config.toBuilder()
                        .queueCapacity(maxTimers)
                        .adaptive(AdaptiveMode.OFF)
                        .maxWait(null)
                        .build(),
                context -> new StripedPermits(context.platform(), boundOf(context.config(), 0)),
                null);
        this.cancelOnShutdown = cancelOnShutdown;
        alarms = pool.alarmScheduler("timer");
        submitter = pool.submitterFor(this);
        periodicRuns = new PeriodicRuns(submitter, alarms, due, permits, this::isOpen);
        pool.register(this);
    }

    AlarmScheduler alarms() {
        return alarms;
    }

    // Admission.

    public <T extends @Nullable Object> ListenableScheduledFuture<T> schedule(Callable<T> work, long delay) {
        long time = alarms.after(delay);
        Callable<T> prepared = submitter.prepare(work, Deadlines.none());
        return submitter.submitPrepared(new ScheduledTask<T>(prepared, this, time, delay <= 0));
    }

    public ListenableScheduledFuture<?> schedulePeriodic(
            Runnable task, long delay, long period, boolean fixedRate, AfterFailure afterFailure) {
        requireNonNull(afterFailure, "afterFailure is null. Use CONTINUE or HALT.");
        checkArgument(
                period > 0,
                "%s is %s ns, but must be positive. Use schedule(...) for a task that runs once.",
                fixedRate ? "period" : "delay",
                period);
        long time = alarms.after(delay);
        Series series = new Series(submitter.decorate(Callables.of(task, true)), period, fixedRate, afterFailure);
        return submitter.submitPrepared(new PeriodicTask(series, this, time, delay <= 0));
    }

    /** A scheduled task is meant to wait, so only the run limit applies. */
    @Override
    public Deadlines deadlines() {
        return runLimitOnly();
    }

    @Override
    public AdmissionResult admit(Runnable task) {
        ScheduledTask<?> scheduled = (ScheduledTask<?>) task;
        pool.tokenQueue().orderTimersAmongTasks();
        if (scheduled.immediate) {
            return super.admit(task);
        }
        if (!tryAcquirePermit()) {
            return rejection();
        }
        try {
            alarms.add(scheduled);
        } catch (Error noMemory) {
            releasePermit();
            throw noMemory;
        }
        Throwable noThread = null;
        try {
            alarms.ensureThread();
        } catch (RuntimeException | Error thrown) {
            noThread = thrown;
        }
        if (!isOpen()) { // The shutdown may have looked for tasks to cancel just before this one was added.
            return takeBack(task, RejectReason.SHUTDOWN, noThread);
        }
        return noThread == null ? AdmissionResult.ACCEPTED : takeBack(task, RejectReason.NO_THREAD, noThread);
    }

    @Override
    public @Nullable Runnable oldest() {
        return null;
    }

    @Override
    public String whyNotForwardable() {
        return "A scheduled task cannot be run by its caller or by another executor, which would run it early.";
    }

    @Override
    public String describeLoad(Rejection rejection) {
        int most = rejection.config().queueCapacity();
        return (rejection.reason() == RejectReason.FULL ? most : unfinished()) + " of maxTimers " + most + " pending";
    }

    // Tasks that are due.

    /** Called on the timer thread, after a task has been enqueued. */
    void requestWorker() {
        dispatcher.signalIfTasks(); // A worker that is draining may have taken the task already.
        if (hasTask() && pool.ensureWorker() != null && !retrying.getAndSet(true)) {
            try {
                new Retry().scheduleAt(alarms.after(RETRY_NANOS), alarms);
            } catch (Error noMemory) {
                retrying.set(false);
                throw noMemory;
            }
        }
    }

    private final class Retry extends AbstractAlarm {
        Retry() {
            super(alarms);
        }

        @Override
        public void fire() {
            retrying.set(false);
            requestWorker();
        }
    }

    @Override
    public boolean hasTaskDueBy(long nanoTime, boolean hasToken) {
        long time = alarms.at(nanoTime);
        ScheduledTask<?> next = due.peek();
        return next != null && (next.time() < time || (next.time() == time && (hasToken || !next.immediate)));
    }

    @Override
    protected @Nullable Runnable peekNext() {
        return due.peek();
    }

    @Override
    protected @Nullable Runnable pollNext(@Nullable EnqueueTime enqueueTime) {
        return due.poll(enqueueTime);
    }

    @Override
    protected void runTaken(WorkerHandle worker, Runnable task) {
        Series series = task instanceof PeriodicTask periodic ? periodic.series() : null;
        if (series == null) { // A task that runs once, or a periodic one that has ended.
            super.runTaken(worker, task);
            return;
        }
        TaskFuture<?> run = periodicRuns.beforeRun((PeriodicTask) task, series);
        run(worker, run, periodicRecorder);
        periodicRuns.afterRun((PeriodicTask) task, series, run.failure());
        tryTerminate();
    }

    // Removal.

    @Override
    protected boolean tryRemove(Runnable task) {
        if (!(task instanceof ScheduledTask<?> scheduled)) {
            return false;
        }
        // A task that has not ended is being rejected, and its reject handler may offer it again.
        boolean wasAlarm = scheduled.isDone() ? alarms.cancel(scheduled) : alarms.unschedule(scheduled);
        // In this order, since a task moves from the alarms to the queue under the lock that those calls take.
        return wasAlarm || due.remove(scheduled);
    }

    @Override
    protected void onShutdown() {
        periodicRuns.cancelRunning();
        for (ScheduledTask<?> task : notYetDue()) {
            if (cancelOnShutdown || task instanceof PeriodicTask) {
                task.cancelIfWaiting(); // It may have come due and started since the list was made.
            }
        }
        due.overdue().forEach(ScheduledTask::cancelIfWaiting);
        super.removeIf(task -> task instanceof PeriodicTask, task -> {
            ((PeriodicTask) task).cancelUnqueued();
            return Ending.CANCELLED;
        });
    }

    @Override
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        super.removeIf(task -> !(task instanceof PeriodicTask) && filter.test(task), ender);
    }

    @Override
    public void removeAll(Function<Runnable, Ending> ender) {
        periodicRuns.cancelRunning();
        List<ScheduledTask<?>> notYetDue = notYetDue();
        notYetDue.sort((one, other) -> Long.compare(one.time(), other.time()));
        super.removeAll(ender);
        for (ScheduledTask<?> task : notYetDue) {
            if (alarms.cancel(task)) {
                endRemoved(task, ender);
            }
        }
        super.removeAll(ender); // Some may have come due meanwhile.
    }

    private List<ScheduledTask<?>> notYetDue() {
        List<ScheduledTask<?>> tasks = new ArrayList<>();
        for (Alarm alarm : alarms.alarms()) {
            if (alarm instanceof ScheduledTask<?> task) {
                tasks.add(task);
            }
        }
        return tasks;
    }

    // Statistics.

    @Override
    public Stream<Runnable> waitingTasks() {
        return Stream.concat(due.overdue().stream(), super.waitingTasks());
    }

    @Override
    public long scheduled() {
        return Math.max(0, alarms.size() - (retrying.get() ? 1 : 0));
    }

    @Override
    public boolean isBusy() {
        return due.peek() != null;
    }
}

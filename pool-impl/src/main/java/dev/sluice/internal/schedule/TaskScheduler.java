package dev.sluice.internal.schedule;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.CharMatcher;
import com.google.common.util.concurrent.ListenableScheduledFuture;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.Labelled;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.lane.FifoLane;
import dev.sluice.internal.lane.LaneDispatcher;
import dev.sluice.internal.pool.ParentPool;
import dev.sluice.internal.queue.EnqueueTime;
import dev.sluice.internal.submit.Submitter;
import dev.sluice.internal.task.Callables;
import dev.sluice.internal.task.RunObserver;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.task.Wrapper;
import dev.sluice.internal.time.AbstractAlarm;
import dev.sluice.internal.time.Alarm;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.util.Backoff;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Log.Message;
import dev.sluice.internal.wait.StripedPermits;
import dev.sluice.internal.worker.WorkerHandle;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pool's delayed and periodic tasks. Each holds its place from being scheduled until its last run is over, so one
 * that is due needs no room and cannot be refused. A periodic one is set again only after a run, so runs never overlap.
 */
public final class TaskScheduler extends FifoLane implements LaneDispatcher.TimedTasks {

    /** How soon to try again when a task is due and no thread can be started. */
    private static final long RETRY = MILLISECONDS.toNanos(100);

    private static final Message NO_TIMER_THREAD =
            new Message("could not start the timer thread, and will keep trying");

    private final AlarmScheduler alarms;
    private final Submitter submitter;
    private final OverdueTasks late = new OverdueTasks();
    private final boolean cancelOnShutdown;
    private final AtomicBoolean retrying = new AtomicBoolean();

    /** Periodic tasks in mid-run, whose futures a shutdown must end even if that run never does. */
    private final Set<PeriodicTask> midRun = ConcurrentHashMap.newKeySet();

    /** For the runs of periodic tasks, which keep their places. */
    private final Recorder ofRuns = new Recorder() {
        @Override
        protected void afterEnding(Ending ending) {}
    };

    public TaskScheduler(ParentPool pool, int maxTimers, boolean cancelOnShutdown) {
        super(
                pool,
                pool.context().name(),
                config -> config.toBuilder().queueCapacity(maxTimers).build(),
                context -> new StripedPermits(context.platform(), boundOf(context.config(), 0)),
                null);
        this.cancelOnShutdown = cancelOnShutdown;
        alarms = pool.alarmScheduler("timer");
        submitter = pool.submitterFor(this);
        pool.register(this);
    }

    public <T extends @Nullable Object> ListenableScheduledFuture<T> once(Callable<T> work, long delay) {
        long due = alarms.after(delay);
        ScheduledTask<T> timer = new ScheduledTask<T>(submitter.prepare(work, Deadlines.none()), this, due);
        timer.immediate = delay <= 0;
        return submitter.submitPrepared(timer);
    }

    public ListenableScheduledFuture<?> repeat(
            Runnable task, long delay, long period, boolean fixedRate, AfterFailure afterFailure) {
        requireNonNull(afterFailure, "afterFailure is null. Use CONTINUE or HALT.");
        checkArgument(
                period > 0,
                "%s is %s ns, but must be positive. Use schedule(...) for a task that runs once.",
                fixedRate ? "period" : "delay",
                period);
        long due = alarms.after(delay);
        Callable<Boolean> work = submitter.decorate(Callables.of(task, true));
        PeriodicTask timer =
                new PeriodicTask(this, due, new PeriodicTask.Series(work, period, fixedRate, afterFailure));
        timer.immediate = delay <= 0;
        return submitter.submitPrepared(timer);
    }

    int stripe() {
        return alarms.stripe();
    }

    long now() {
        return alarms.now();
    }

    /** A timer's wait is meant, so only the run limit applies. */
    @Override
    public Deadlines deadlines() {
        return runLimitOnly();
    }

    @Override
    public AdmissionResult admit(Runnable task) {
        ScheduledTask<?> timer = (ScheduledTask<?>) task;
        dispatcher().expectTimer();
        if (timer.immediate) {
            return super.admit(timer);
        }
        if (!tryAcquirePermit()) {
            return rejection();
        }
        try {
            alarms.add(timer);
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
        // A shutdown that cancels timers may have passed just before this one was set.
        if (!isOpen()) {
            return takeBack(timer, RejectReason.SHUTDOWN, noThread);
        }
        return noThread == null ? AdmissionResult.ACCEPTED : takeBack(timer, RejectReason.NO_THREAD, noThread);
    }

    /** Called by the clockwork, once a timer has joined the line. */
    void callForThread() {
        dispatcher().signalIfTasks(); // A worker that was on a shift may have taken it already.

        if (hasTask() && pool.ensureWorker() != null && !retrying.getAndSet(true)) {
            try {
                new Retry().scheduleAt(alarms.after(RETRY), alarms);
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
            callForThread();
        }
    }

    @Override
    public boolean hasTaskDueBy(long nanoTime, boolean inTurn) {
        long time = alarms.at(nanoTime);
        return peekNext() instanceof ScheduledTask<?> next
                && (next.time() < time || (next.time() == time && (inTurn || !next.immediate)));
    }

    @Override
    protected @Nullable Runnable peekNext() {
        PeriodicTask catchingUp = late.peek();
        ScheduledTask<?> due = (ScheduledTask<?>) queue.peek();
        return catchingUp != null && (due == null || catchingUp.time() < due.time()) ? catchingUp : due;
    }

    @Override
    protected @Nullable Runnable pollNext(@Nullable EnqueueTime enqueueTime) {
        for (PeriodicTask catchingUp = late.peek(); catchingUp != null; catchingUp = late.peek()) {
            if (peekNext() != catchingUp) {
                Runnable due = queue.poll(enqueueTime);
                if (due != null) {
                    return due;
                }
            } else if (late.remove(catchingUp)) {
                if (enqueueTime != null) {
                    enqueueTime.set(catchingUp.lateSince);
                }
                return catchingUp;
            }
        }
        return queue.poll(enqueueTime);
    }

    @Override
    public Stream<Runnable> waitingTasks() {
        return Stream.concat(late.toList().stream(), super.waitingTasks());
    }

    @Override
    protected void runTaken(WorkerHandle worker, Runnable task) {
        PeriodicTask.Series series = task instanceof PeriodicTask periodic ? periodic.series() : null;
        if (series == null) {
            super.runTaken(worker, task);
        } else {
            runPeriodic(worker, (PeriodicTask) task, series);
            tryTerminate();
        }
    }

    private void runPeriodic(WorkerHandle worker, PeriodicTask timer, PeriodicTask.Series series) {
        TaskFuture<?> run = newRun(timer, series);
        if (!isOpen()) {
            timer.cancelUnqueued();
        }
        timer.begin(run);
        run(worker, run, ofRuns);
        midRun.remove(timer);
        timer.advance(series, now());
        Throwable failure = run.failure();
        if (failure == null) {
            setAgain(timer);
        } else if (series.afterFailure() == AfterFailure.CONTINUE) {
            logFailure(series, "goes on", failure);
            setAgain(timer);
        } else {
            logFailure(series, "will not run again", failure);
            permits.release(1); // First, so that whoever learns of the failure has room to schedule the task anew.
            timer.fail(failure);
        }
    }

    /** Waits for memory if need be, since a timer that is in a worker's hands is nowhere else. */
    private TaskFuture<?> newRun(PeriodicTask timer, PeriodicTask.Series series) {
        while (true) {
            try {
                midRun.add(timer);
                Callable<Boolean> work = submitter.withDeadlines(series.work(), deadlines());
                return series.afterFailure() == AfterFailure.HALT && work != series.work()
                        ? new LimitedRun(work, timer)
                        : new TaskFuture<>(work, this);
            } catch (Error noMemory) {
                Backoff.afterError();
            }
        }
    }

    /** A run whose overrun ends its series. It fails the series' future at once, since the run itself may never exit. */
    private final class LimitedRun extends TaskFuture<Boolean> {
        private final PeriodicTask timer;

        LimitedRun(Callable<Boolean> work, PeriodicTask timer) {
            super(work, TaskScheduler.this);
            this.timer = timer;
        }

        @Override
        protected void onDone(@Nullable RunObserver observer) {
            Throwable failure = failure();
            if (observer == null && failure != null) {
                timer.fail(failure);
            }
            super.onDone(observer);
        }
    }

    private void logFailure(PeriodicTask.Series series, String consequence, Throwable failure) {
        try {
            Object own = Wrapper.unwrap(series.work());
            String task = own instanceof Labelled labelled
                    ? CharMatcher.javaIsoControl().replaceFrom(labelled.label(), '?')
                    : own.getClass().getName();
            Log.log(Level.WARNING, name(), "the periodic " + task + " failed, and " + consequence, failure);
        } catch (RuntimeException
                | Error thrown) { // The failure has been counted, and the timer must still be dealt with.
        }
    }

    private void setAgain(PeriodicTask timer) {
        if (!tryPutBack(timer)) {
            timer.cancelUnqueued();
            permits.release(1);
        } else if (!isOpen()) { // The shutdown may have looked for periodic tasks while this one was running.
            timer.cancelNow(false);
        }
    }

    /** Returns false if the timer or the pool has ended. A late timer needs no signal, since the caller is on a shift. */
    private boolean tryPutBack(PeriodicTask timer) {
        while (isOpen() && !timer.isDone()) {
            try {
                if (timer.time() <= now()) {
                    timer.lateSince = context.enqueueTimeNow();
                    late.add(timer);
                    return true;
                }
                boolean set = alarms.add(timer);
                ensureTimerThread();
                return set;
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
            Log.warn(name(), NO_TIMER_THREAD, noThread);
        }
    }

    @Override
    protected boolean tryRemove(Runnable task) {
        if (!(task instanceof ScheduledTask<?> timer)) {
            return false;
        }
        // One that has not ended is being refused, and its reject handler may offer it again.
        boolean wasSet = timer.isDone() ? alarms.cancel(timer) : alarms.unschedule(timer);
        // The line second, since a timer moves there from the clockwork under its dial's lock.
        return wasSet || queue.remove(timer) || (timer instanceof PeriodicTask periodic && late.remove(periodic));
    }

    @Override
    protected void onShutdown() {
        midRun.forEach(ScheduledTask::cancelUnqueued);
        for (ScheduledTask<?> timer : onTheClock()) {
            if (cancelOnShutdown || timer instanceof PeriodicTask) {
                timer.cancelIfWaiting(); // It may have come due and started since the list was made.
            }
        }
        for (PeriodicTask timer : late.toList()) {
            timer.cancelIfWaiting();
        }
        super.removeIf(task -> task instanceof PeriodicTask, task -> {
            ((ScheduledTask<?>) task).cancelUnqueued();
            return Ending.CANCELLED;
        });
    }

    @Override
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        super.removeIf(task -> !(task instanceof PeriodicTask) && filter.test(task), ender);
    }

    @Override
    public void removeAll(Function<Runnable, Ending> ender) {
        midRun.forEach(ScheduledTask::cancelUnqueued);
        List<ScheduledTask<?>> pending = onTheClock();
        pending.sort((one, other) -> Long.compare(one.time(), other.time()));
        super.removeAll(ender);
        for (ScheduledTask<?> timer : pending) {
            if (alarms.cancel(timer)) {
                endRemoved(timer, ender);
            }
        }
        super.removeAll(ender); // Some may have come due meanwhile.
    }

    private List<ScheduledTask<?>> onTheClock() {
        List<ScheduledTask<?>> timers = new ArrayList<>();
        for (Alarm alarm : alarms.alarms()) {
            if (alarm instanceof ScheduledTask<?> timer) {
                timers.add(timer);
            }
        }
        return timers;
    }

    @Override
    public long scheduled() {
        return Math.max(0, alarms.size() - (retrying.get() ? 1 : 0));
    }

    @Override
    public boolean isBusy() {
        return peekNext() != null;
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
}

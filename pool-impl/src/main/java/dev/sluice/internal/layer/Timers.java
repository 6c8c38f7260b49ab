package dev.sluice.internal.layer;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.ListenableScheduledFuture;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import dev.sluice.internal.pool.Account;
import dev.sluice.internal.pool.Desk;
import dev.sluice.internal.pool.Intake;
import dev.sluice.internal.pool.Log;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Shift;
import dev.sluice.internal.pool.Verdict;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.task.Work;
import dev.sluice.internal.task.Wrapper;
import dev.sluice.internal.time.Alarm;
import dev.sluice.internal.time.Clockwork;
import dev.sluice.internal.time.PlainAlarm;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A pool's delayed and periodic tasks. Each holds its place from being scheduled until its last run is over, so one
 * that is due needs no room and cannot be refused. A periodic one is set again only after a run, so runs never overlap.
 */
public final class Timers extends Line {

    /** How soon to try again when a task is due and no thread can be started. */
    private static final long RETRY = MILLISECONDS.toNanos(100);

    private final Clockwork clockwork;
    private final Intake intake;
    private final boolean cancelOnShutdown;
    private final AtomicBoolean retrying = new AtomicBoolean();

    /** Periodic tasks in mid-run, whose futures a shutdown must end even if that run never does. */
    private final Set<PeriodicTimer> midRun = ConcurrentHashMap.newKeySet();

    /** For the runs of periodic tasks, which keep their places. */
    private final Account ofRuns = new Account() {
        @Override
        public Desk desk() {
            return desk;
        }

        @Override
        public void count(Ending ending) {}
    };

    public Timers(Manager manager, int maxTimers, boolean cancelOnShutdown) {
        super(
                manager,
                manager.name(),
                pool -> pool.toBuilder().queueCapacity(maxTimers).build(),
                null);
        this.cancelOnShutdown = cancelOnShutdown;
        clockwork = manager.clocks().named("timer");
        intake = new Intake(this);
        open();
    }

    public <T extends @Nullable Object> ListenableScheduledFuture<T> once(Callable<T> work, long delay) {
        long due = clockwork.after(delay);
        Timer<T> timer = new Timer<T>(intake.prepare(work, Deadlines.none()), this, due);
        timer.immediate = delay <= 0;
        return intake.launch(timer);
    }

    public ListenableScheduledFuture<?> repeat(
            Runnable task, long delay, long period, boolean fixedRate, AfterFailure afterFailure) {
        requireNonNull(afterFailure, "afterFailure is null. Use CONTINUE or HALT.");
        checkArgument(
                period > 0,
                "%s is %s ns, but must be positive. Use schedule(...) for a task that runs once.",
                fixedRate ? "period" : "delay",
                period);
        long due = clockwork.after(delay);
        Callable<Boolean> work = intake.prepareUnlimited(Work.of(task, true));
        PeriodicTimer timer =
                new PeriodicTimer(this, due, new PeriodicTimer.Series(work, period, fixedRate, afterFailure));
        timer.immediate = delay <= 0;
        return intake.launch(timer);
    }

    int stripe() {
        return clockwork.stripe();
    }

    long now() {
        return clockwork.now();
    }

    @Override
    long bound() {
        return boundOf(config(), 0);
    }

    @Override
    Quota newQuota() {
        return new StripedQuota(manager.platform(), bound());
    }

    /** A timer's wait is meant, so only the run limit applies. */
    @Override
    public Deadlines deadlines() {
        return runLimitOnly();
    }

    @Override
    public Verdict admit(Runnable task) {
        Timer<?> timer = (Timer<?>) task;
        if (timer.immediate) {
            return super.admit(timer);
        }
        Room room = reserve();
        if (room != Room.TAKEN) {
            return verdict(room, () -> false);
        }
        Throwable noThread = null;
        try {
            clockwork.set(timer);
        } catch (RuntimeException | Error thrown) {
            noThread = thrown;
        }
        // A shutdown that cancels timers may have passed just before this one was set.
        boolean open = isOpen();
        if ((open && noThread == null) || !takeOut(timer)) {
            return Verdict.ACCEPTED;
        }
        release(1);
        return new Verdict(open ? RejectReason.NO_THREAD : RejectReason.SHUTDOWN, 0, noThread);
    }

    /** Called by the clockwork, once a timer has joined the line. */
    void callForThread() {
        relay().signal();
        if (hasTask() && manager.ensureWorker() != null && !retrying.getAndSet(true)) {
            new Retry().setFor(clockwork.after(RETRY), clockwork);
        }
    }

    private final class Retry extends PlainAlarm {
        Retry() {
            super(clockwork);
        }

        @Override
        public void ring() {
            retrying.set(false);
            callForThread();
        }
    }

    @Override
    void runTaken(Shift shift, Runnable task) {
        PeriodicTimer.Series series = task instanceof PeriodicTimer periodic ? periodic.series() : null;
        if (series == null) {
            run(shift, task, this);
        } else {
            runPeriodic(shift, (PeriodicTimer) task, series);
        }
    }

    private void runPeriodic(Shift shift, PeriodicTimer timer, PeriodicTimer.Series series) {
        midRun.add(timer);
        if (!isOpen()) {
            timer.drop();
        }
        TaskFuture<?> run = new TaskFuture<>(intake.limited(series.work(), deadlines()), this);
        timer.begin(run);
        run(shift, run, ofRuns);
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
            giveBack(1); // First, so that whoever learns of the failure has room to schedule the task anew.
            timer.fail(failure);
        }
    }

    private void logFailure(PeriodicTimer.Series series, String consequence, Throwable failure) {
        String task = Wrapper.unwrap(series.work()).getClass().getName();
        Log.log(Level.WARNING, name(), "the periodic " + task + " failed, and " + consequence, failure);
    }

    private void setAgain(PeriodicTimer timer) {
        boolean set;
        try {
            set = isOpen() && !timer.isDone() && clockwork.set(timer);
        } catch (RuntimeException | Error noThread) {
            Log.log(Level.WARNING, name(), "could not start the timer thread, so a periodic task has ended", noThread);
            timer.fail(noThread);
            remove(timer, Ending.FAILED);
            return;
        }
        if (!set) {
            timer.drop();
            giveBack(1);
        } else if (!isOpen()) { // The shutdown may have looked for periodic tasks while this one was running.
            timer.cancel(false);
        }
    }

    @Override
    boolean takeOut(Runnable task) {
        if (!(task instanceof Timer<?> timer)) {
            return false;
        }
        // One that has not ended is being refused, and its reject handler may offer it again.
        boolean wasSet = timer.isDone() ? clockwork.cancel(timer) : clockwork.unset(timer);
        // The line second, since a timer moves there from the clockwork under its dial's lock.
        return wasSet || waiting.remove(timer);
    }

    @Override
    void closing() {
        midRun.forEach(Timer::drop);
        for (Timer<?> timer : onTheClock()) {
            if (cancelOnShutdown || timer instanceof PeriodicTimer) {
                timer.cancelIfWaiting(); // It may have come due and started since the list was made.
            }
        }
        super.removeIf(task -> task instanceof PeriodicTimer, task -> {
            ((Timer<?>) task).drop();
            return Ending.CANCELLED;
        });
    }

    @Override
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        super.removeIf(task -> !(task instanceof PeriodicTimer) && filter.test(task), ender);
    }

    @Override
    public void removeAll(Function<Runnable, Ending> ender) {
        midRun.forEach(Timer::drop);
        List<Timer<?>> pending = onTheClock().stream()
                .filter(timer -> clockwork.cancel(timer))
                .sorted(Comparator.comparingLong(Timer::time))
                .toList();
        super.removeAll(ender);
        pending.forEach(timer -> discharge(ender.apply(timer)));
    }

    private List<Timer<?>> onTheClock() {
        List<Timer<?>> timers = new ArrayList<>();
        for (Alarm alarm : clockwork.alarms()) {
            if (alarm instanceof Timer<?> timer) {
                timers.add(timer);
            }
        }
        return timers;
    }

    @Override
    public long scheduled() {
        return Math.max(0, clockwork.size() - (retrying.get() ? 1 : 0));
    }

    @Override
    public boolean isBusy() {
        return waiting.peek() != null;
    }

    @Override
    public @Nullable Runnable oldest() {
        return null;
    }

    @Override
    public String whyOnlyHere() {
        return "A scheduled task cannot be run by its caller or by another executor, which would run it early.";
    }

    @Override
    public String describeLoad(Rejection rejection) {
        int most = rejection.config().queueCapacity();
        return (rejection.reason() == RejectReason.FULL ? most : unfinished()) + " of maxTimers " + most + " pending";
    }
}

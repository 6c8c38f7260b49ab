package dev.sluice.internal.layer;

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
import dev.sluice.internal.pool.Account;
import dev.sluice.internal.pool.Desk;
import dev.sluice.internal.pool.Intake;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.pool.Relay;
import dev.sluice.internal.pool.Shift;
import dev.sluice.internal.pool.Verdict;
import dev.sluice.internal.queue.Arrival;
import dev.sluice.internal.task.Referee;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.task.Work;
import dev.sluice.internal.task.Wrapper;
import dev.sluice.internal.time.Alarm;
import dev.sluice.internal.time.Clockwork;
import dev.sluice.internal.time.PlainAlarm;
import dev.sluice.internal.wait.Backoff;
import dev.sluice.internal.wait.Log;
import dev.sluice.internal.wait.Log.Message;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pool's delayed and periodic tasks. Each holds its place from being scheduled until its last run is over, so one
 * that is due needs no room and cannot be refused. A periodic one is set again only after a run, so runs never overlap.
 */
public final class Timers extends Line implements Relay.TimedSource {

    /** How soon to try again when a task is due and no thread can be started. */
    private static final long RETRY = MILLISECONDS.toNanos(100);

    private static final Message NO_TIMER_THREAD =
            new Message("could not start the timer thread, and will keep trying");

    private final Clockwork clockwork;
    private final Intake intake;
    private final LateTimers late = new LateTimers();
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
        relay().expectTimer();
        if (timer.immediate) {
            return super.admit(timer);
        }
        BooleanSupplier nothingToTakeBack = () -> false; // First, since its first use allocates.
        Room room = reserve();
        if (room != Room.TAKEN) {
            return verdict(room, nothingToTakeBack);
        }
        try {
            clockwork.add(timer);
        } catch (Error noMemory) {
            release(1);
            throw noMemory;
        }
        Throwable noThread = null;
        try {
            clockwork.ensureThread();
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
        relay().signalIfTasks(); // A worker that was on a shift may have taken it already.

        if (hasTask() && manager.ensureWorker() != null && !retrying.getAndSet(true)) {
            try {
                new Retry().setFor(clockwork.after(RETRY), clockwork);
            } catch (Error noMemory) {
                retrying.set(false);
                throw noMemory;
            }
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
    public boolean hasTaskDueBy(long nanoTime, boolean inTurn) {
        long time = clockwork.at(nanoTime);
        return peekNext() instanceof Timer<?> next
                && (next.time() < time || (next.time() == time && (inTurn || !next.immediate)));
    }

    @Override
    @Nullable
    Runnable peekNext() {
        PeriodicTimer catchingUp = late.peek();
        Timer<?> due = (Timer<?>) waiting.peek();
        return catchingUp != null && (due == null || catchingUp.time() < due.time()) ? catchingUp : due;
    }

    @Override
    @Nullable
    Runnable pollNext(@Nullable Arrival arrival) {
        for (PeriodicTimer catchingUp = late.peek(); catchingUp != null; catchingUp = late.peek()) {
            if (peekNext() != catchingUp) {
                Runnable due = waiting.poll(arrival);
                if (due != null) {
                    return due;
                }
            } else if (late.remove(catchingUp)) {
                if (arrival != null) {
                    arrival.set(catchingUp.lateSince);
                }
                return catchingUp;
            }
        }
        return waiting.poll(arrival);
    }

    @Override
    public Stream<Runnable> waitingTasks() {
        return Stream.concat(late.toList().stream(), super.waitingTasks());
    }

    @Override
    void runTaken(Shift shift, Runnable task) {
        PeriodicTimer.Series series = task instanceof PeriodicTimer periodic ? periodic.series() : null;
        if (series == null) {
            run(shift, task, this);
        } else {
            runPeriodic(shift, (PeriodicTimer) task, series);
            endIfDone();
        }
    }

    private void runPeriodic(Shift shift, PeriodicTimer timer, PeriodicTimer.Series series) {
        TaskFuture<?> run = newRun(timer, series);
        if (!isOpen()) {
            timer.drop();
        }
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

    /** Waits for memory if need be, since a timer that is in a worker's hands is nowhere else. */
    private TaskFuture<?> newRun(PeriodicTimer timer, PeriodicTimer.Series series) {
        while (true) {
            try {
                midRun.add(timer);
                Callable<Boolean> work = intake.limited(series.work(), deadlines());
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
        private final PeriodicTimer timer;

        LimitedRun(Callable<Boolean> work, PeriodicTimer timer) {
            super(work, Timers.this);
            this.timer = timer;
        }

        @Override
        protected void finish(@Nullable Referee watching) {
            Throwable failure = failure();
            if (watching == null && failure != null) {
                timer.fail(failure);
            }
            super.finish(watching);
        }
    }

    private void logFailure(PeriodicTimer.Series series, String consequence, Throwable failure) {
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

    private void setAgain(PeriodicTimer timer) {
        if (!tryPutBack(timer)) {
            timer.drop();
            giveBack(1);
        } else if (!isOpen()) { // The shutdown may have looked for periodic tasks while this one was running.
            timer.cancelNow(false);
        }
    }

    /** Returns false if the timer or the pool has ended. A late timer needs no signal, since the caller is on a shift. */
    private boolean tryPutBack(PeriodicTimer timer) {
        while (isOpen() && !timer.isDone()) {
            try {
                if (timer.time() <= now()) {
                    timer.lateSince = desk.stampNow();
                    late.add(timer);
                    return true;
                }
                boolean set = clockwork.add(timer);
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
            clockwork.ensureThread();
        } catch (RuntimeException | Error noThread) {
            manager.recovery().request();
            Log.warn(name(), NO_TIMER_THREAD, noThread);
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
        return wasSet || waiting.remove(timer) || (timer instanceof PeriodicTimer periodic && late.remove(periodic));
    }

    @Override
    void closing() {
        midRun.forEach(Timer::drop);
        for (Timer<?> timer : onTheClock()) {
            if (cancelOnShutdown || timer instanceof PeriodicTimer) {
                timer.cancelIfWaiting(); // It may have come due and started since the list was made.
            }
        }
        for (PeriodicTimer timer : late.toList()) {
            timer.cancelIfWaiting();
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
        List<Timer<?>> pending = onTheClock();
        pending.sort((one, other) -> Long.compare(one.time(), other.time()));
        super.removeAll(ender);
        for (Timer<?> timer : pending) {
            if (clockwork.cancel(timer)) {
                discharge(timer, ender);
            }
        }
        super.removeAll(ender); // Some may have come due meanwhile.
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
        return peekNext() != null;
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

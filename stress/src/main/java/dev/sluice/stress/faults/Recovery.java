package dev.sluice.stress.faults;

import static com.google.common.base.Verify.verify;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.VerifyException;
import dev.sluice.api.DeadlineException;
import dev.sluice.api.Deadlines;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Monitored;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.stress.QueueKind;
import dev.sluice.stress.faults.Probe.Timing;
import dev.sluice.stress.faults.Shape.Trait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.BiPredicate;

/** What must hold once the cause of the errors is gone. */
final class Recovery {

    private final Fixture fixture;
    private final Progress progress;

    Recovery(Fixture fixture, Progress progress) {
        this.fixture = fixture;
        this.progress = progress;
    }

    void check() throws InterruptedException, ExecutionException {
        fixture.step = "the checks";
        // Old work comes first, since a new task could make up for a lost wake-up.
        oldFuturesEnd();
        if (!fixture.pool.isShutdown()) {
            periodicTimersGoOn();
            comesToRest();
            everyExecutorHasItsThreadsAndRoom();
            groupWorks();
            completionsWork();
            deadlinesFire();
            if (fixture.shape.has(Trait.TIMERS)) {
                timersFireAndHaveRoom();
            }
            progress.expect("shutdown() returns");
            fixture.executor.shutdown();
        }
        terminates();
        for (Probe task : fixture.probes()) {
            progress.await("the future ends, after termination, of " + task, () -> !task.isPending());
            verify(task.timing == Timing.PERIODIC || task.runs.get() <= 1, "%s ran twice", task);
            verify(task.handled.get() <= 1, "%s was handled twice", task);
        }
    }

    private void oldFuturesEnd() {
        progress.expect("a cancel that threw returns when it is called again");
        for (Probe task : fixture.probes()) {
            if (task.cancelCalled && !task.cancelReturned) {
                task.cancel(true);
            }
        }
        if (fixture.shape.has(Trait.CONSTRUCTED)) { // As on the JDK's pool, these futures are now the caller's to end.
            for (Runnable task : fixture.handedBack) {
                if (task instanceof Future<?> future) {
                    future.cancel(false);
                }
            }
        }
        for (Probe task : fixture.probes()) {
            if (task.timing == Timing.SOON) {
                progress.await("the future ends of " + task, () -> resumeKeys() && !task.isPending());
            }
        }
    }

    /** Returns whether none was halted. An error in a task halts its key like any failure. */
    private boolean resumeKeys() {
        boolean none = true;
        if (fixture.shape.has(Trait.HALTING_KEYS) && fixture.keys().state() == PoolState.RUNNING) {
            for (String key : fixture.keys().haltedKeys()) {
                fixture.keys().resume(key);
                none = false;
            }
        }
        return none;
    }

    private void periodicTimersGoOn() {
        for (Probe task : fixture.probes()) {
            Future<?> future = task.future;
            if (future != null && task.timing == Timing.PERIODIC && !task.cancelCalled) {
                int before = task.runs.get();
                progress.await("another run of " + task, () -> task.runs.get() > before || future.isDone());
                verify(!future.isDone() || task.metError, "%s has stopped, though no run of it failed", task);
            }
            if (task.timing != Timing.SOON) {
                task.cancel(false);
            }
        }
    }

    private void comesToRest() throws InterruptedException {
        progress.await("no task is counted as queued or active", () -> resumeKeys() && isAtRest(fixture.pool));
        progress.expect("awaitIdle returns");
        verify(fixture.pool.awaitIdle(1, DAYS), "awaitIdle gave up early");
        resumeKeys();
        if (fixture.shape.has(Trait.DEADLINES)) { // They would end the tasks that the checks hold.
            fixture.pool.reconfigure(settings -> settings.deadlines(Deadlines.none()));
        }
    }

    private static boolean isAtRest(Monitored child) {
        PoolStats stats = child.stats();
        return stats.active() == 0 && stats.queued() == 0 && stats.blockedSubmitters() == 0;
    }

    private void everyExecutorHasItsThreadsAndRoom() {
        int threads = fixture.pool.config().maxThreads();
        int capacity = fixture.pool.config().queueCapacity();
        boolean exact = fixture.shape.queue() == QueueKind.SLUICE;
        int room = threads + Math.min(capacity, Shape.CAPACITY + 1);
        fill(fixture.pool, threads, room, exact, (i, task) -> fixture.pool.tryExecute(task));
        for (Lane lane : fixture.lanes) {
            boolean level = !lane.equals(fixture.lanes.get(0));
            fill(
                    lane,
                    level ? threads : Math.min(threads, Fixture.CHILD_THREADS),
                    level ? room : Fixture.CHILD_THREADS + Fixture.LANE_CAPACITY,
                    true,
                    (i, task) -> lane.tryExecute(task));
        }
        for (KeyedExecutor<String> keys : fixture.keyed) {
            fill(
                    keys,
                    Math.min(threads, Fixture.CHILD_THREADS),
                    Fixture.KEY_CAPACITY * Fixture.KEYS.size(),
                    true,
                    (i, task) -> keys.tryExecute(Fixture.KEYS.get(i % Fixture.KEYS.size()), task));
        }
    }

    /** Fills a child executor with tasks that hold their threads, and then lets them all run. */
    private void fill(Monitored child, int threads, int room, boolean exact, BiPredicate<Integer, Probe> offer) {
        if (child.state() != PoolState.RUNNING) {
            progress.await(child.name() + " terminates by itself", () -> child.state() == PoolState.TERMINATED);
            return;
        }
        Gate gate = new Gate();
        List<Probe> tasks = new ArrayList<>();
        for (int i = 0; i < room; i++) {
            int index = i;
            Probe task = fixture.probe(gate);
            tasks.add(task);
            // A worker that has just finished may not have released its permit yet.
            progress.await(child.name() + " accepts task " + (i + 1) + " of " + room, () -> offer.test(index, task));
        }
        progress.await(child.name() + " runs " + threads + " tasks at once", () -> gate.inside() >= threads);
        verify(!exact || !offer.test(room, fixture.probe(gate)), "%s accepts more than %s tasks", child.name(), room);
        gate.open();
        progress.await(
                child.name() + " runs every new task",
                () -> tasks.stream().allMatch(task -> task.runs.get() > 0) && isAtRest(child));
    }

    /** Whether a submit to the script's executor is sure to be accepted. A hand-off needs a worker that is waiting. */
    private boolean targetAccepts() {
        return !fixture.target.isShutdown() && fixture.shape.queue() != QueueKind.SYNCHRONOUS;
    }

    /** The tasks that groups and completions make are not {@code Delayed}. */
    private boolean targetAcceptsWrappers() {
        return targetAccepts() && fixture.shape.queue() != QueueKind.DELAY;
    }

    private void groupWorks() throws InterruptedException, ExecutionException {
        progress.expect("the group's join returns");
        try {
            fixture.group.join();
        } catch (ExecutionException | CancellationException ended) {
            return; // A group that has failed takes no more tasks.
        }
        if (targetAcceptsWrappers()) {
            progress.expect("the group takes as many tasks as its bound, and joins them");
            Gate gate = new Gate();
            for (int i = 0; i < Fixture.GROUP_BOUND; i++) {
                fixture.group.fork(fixture.probe(gate));
            }
            gate.open();
            fixture.group.join();
        }
    }

    private void completionsWork() {
        progress.await(
                "the old completions drain",
                () -> fixture.completions.drain() == 0 && fixture.completions.pending() == 0);
        if (targetAcceptsWrappers()) {
            int wakeUps = fixture.wakeUps.get();
            List<Probe> tasks = new ArrayList<>();
            for (int i = 0; i < Fixture.COMPLETIONS_CAPACITY; i++) {
                Probe task = fixture.probe(Fixture.QUICK);
                task.future = fixture.completions.post(task, task);
                tasks.add(task);
            }
            progress.await("a new completion wakes the loop", () -> fixture.wakeUps.get() > wakeUps);
            progress.await("new completions are handled", () -> {
                fixture.completions.drain();
                return tasks.stream().allMatch(task -> task.handled.get() > 0);
            });
        }
    }

    private void deadlinesFire() throws InterruptedException {
        if (fixture.shape.queue() == QueueKind.SYNCHRONOUS) {
            return;
        }
        progress.expect("a new run deadline fires");
        Gate gate = new Gate();
        try {
            fixture.pool
                    .submitWithin(Deadlines.running(Duration.ofNanos(200_000)), fixture.probe(gate))
                    .get();
            throw new VerifyException("a task that overran its deadline has succeeded");
        } catch (ExecutionException e) {
            verify(e.getCause() instanceof DeadlineException, "a task that overran failed with %s", e.getCause());
        }
        progress.await("a new run deadline interrupts its task", () -> gate.inside() == 0);
    }

    private void timersFireAndHaveRoom() throws InterruptedException, ExecutionException {
        // A timer whose schedule call threw may be set, and nobody can cancel it.
        long unknown = fixture.probes().stream()
                .filter(task -> task.timing != Timing.SOON && task.future == null)
                .count();
        progress.await(
                "ended timers are not counted", () -> fixture.pool.stats().scheduled() <= unknown);
        progress.expect("there is room for maxTimers timers");
        List<Probe> distant = new ArrayList<>();
        for (long i = Math.min(unknown, 2); i < Shape.MAX_TIMERS; i++) {
            Probe task = fixture.probe(Timing.DISTANT, Fixture.QUICK);
            task.future = fixture.timers().schedule((Runnable) task, 1, DAYS);
            distant.add(task);
        }
        distant.forEach(task -> task.cancel(false));
        progress.expect("a new timer fires");
        Probe soon = fixture.probe(Fixture.QUICK);
        soon.future = fixture.timers().schedule((Runnable) soon, 1, MILLISECONDS);
        requireNonNull(soon.future).get();
    }

    private void terminates() throws InterruptedException {
        progress.expect("the pool terminates");
        verify(fixture.executor.awaitTermination(1, DAYS), "awaitTermination gave up early");
        for (Lane lane : fixture.lanes) {
            progress.expect(lane.name() + " terminates");
            verify(lane.awaitTermination(1, DAYS), "awaitTermination gave up early");
        }
        for (KeyedExecutor<String> keys : fixture.keyed) {
            progress.expect(keys.name() + " terminates");
            verify(keys.awaitTermination(1, DAYS), "awaitTermination gave up early");
        }
    }
}

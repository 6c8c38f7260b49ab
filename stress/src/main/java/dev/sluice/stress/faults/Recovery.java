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

    private final Rig rig;
    private final Progress progress;

    Recovery(Rig rig, Progress progress) {
        this.rig = rig;
        this.progress = progress;
    }

    void check() throws InterruptedException, ExecutionException {
        rig.step = "the checks";
        // Old work comes first, since a new task could make up for a lost wake-up.
        oldFuturesEnd();
        if (!rig.pool.isShutdown()) {
            periodicTimersGoOn();
            comesToRest();
            everyLayerHasItsThreadsAndRoom();
            groupWorks();
            completionsWork();
            deadlinesFire();
            if (rig.shape.has(Trait.TIMERS)) {
                timersFireAndHaveRoom();
            }
            progress.expect("shutdown() returns");
            rig.executor.shutdown();
        }
        terminates();
        for (Probe task : rig.probes()) {
            progress.await("the future ends, after termination, of " + task, () -> !task.isPending());
            verify(task.timing == Timing.PERIODIC || task.runs.get() <= 1, "%s ran twice", task);
            verify(task.handled.get() <= 1, "%s was handled twice", task);
        }
    }

    private void oldFuturesEnd() {
        progress.expect("a cancel that threw returns when it is called again");
        for (Probe task : rig.probes()) {
            if (task.cancelCalled && !task.cancelReturned) {
                task.cancel(true);
            }
        }
        if (rig.shape.has(Trait.JDK_FACE)) { // As on the JDK's pool, these futures are now the caller's to end.
            for (Runnable task : rig.handedBack) {
                if (task instanceof Future<?> future) {
                    future.cancel(false);
                }
            }
        }
        for (Probe task : rig.probes()) {
            if (task.timing == Timing.SOON) {
                progress.await("the future ends of " + task, () -> resumeKeys() && !task.isPending());
            }
        }
    }

    /** Returns whether none was halted. An error in a task halts its key like any failure. */
    private boolean resumeKeys() {
        boolean none = true;
        if (rig.shape.has(Trait.HALTING_KEYS) && rig.keys().state() == PoolState.RUNNING) {
            for (String key : rig.keys().haltedKeys()) {
                rig.keys().resume(key);
                none = false;
            }
        }
        return none;
    }

    private void periodicTimersGoOn() {
        for (Probe task : rig.probes()) {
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
        progress.await("no task is counted as queued or active", () -> resumeKeys() && isAtRest(rig.pool));
        progress.expect("awaitIdle returns");
        verify(rig.pool.awaitIdle(1, DAYS), "awaitIdle gave up early");
        resumeKeys();
        if (rig.shape.has(Trait.DEADLINES)) { // They would end the tasks that the checks hold.
            rig.pool.reconfigure(settings -> settings.deadlines(Deadlines.none()));
        }
    }

    private static boolean isAtRest(Monitored layer) {
        PoolStats stats = layer.stats();
        return stats.active() == 0 && stats.queued() == 0 && stats.blockedSubmitters() == 0;
    }

    private void everyLayerHasItsThreadsAndRoom() {
        int threads = rig.pool.config().maxThreads();
        int capacity = rig.pool.config().queueCapacity();
        boolean exact = rig.shape.queue() == QueueKind.SLUICE;
        int room = threads + Math.min(capacity, Shape.CAPACITY + 1);
        fill(rig.pool, threads, room, exact, (i, task) -> rig.pool.tryExecute(task));
        for (Lane lane : rig.lanes) {
            boolean level = !lane.equals(rig.lanes.get(0));
            fill(
                    lane,
                    level ? threads : Math.min(threads, Rig.LAYER_THREADS),
                    level ? room : Rig.LAYER_THREADS + Rig.LANE_CAPACITY,
                    true,
                    (i, task) -> lane.tryExecute(task));
        }
        for (KeyedExecutor<String> keys : rig.keyed) {
            fill(
                    keys,
                    Math.min(threads, Rig.LAYER_THREADS),
                    Rig.KEY_CAPACITY * Rig.KEYS.size(),
                    true,
                    (i, task) -> keys.tryExecute(Rig.KEYS.get(i % Rig.KEYS.size()), task));
        }
    }

    /** Fills a layer with tasks that hold their threads, and then lets them all run. */
    private void fill(Monitored layer, int threads, int room, boolean exact, BiPredicate<Integer, Probe> offer) {
        if (layer.state() != PoolState.RUNNING) {
            progress.await(layer.name() + " terminates by itself", () -> layer.state() == PoolState.TERMINATED);
            return;
        }
        Gate gate = new Gate();
        List<Probe> tasks = new ArrayList<>();
        for (int i = 0; i < room; i++) {
            int index = i;
            Probe task = rig.probe(gate);
            tasks.add(task);
            // A worker that has just finished may not have given its place back yet.
            progress.await(layer.name() + " accepts task " + (i + 1) + " of " + room, () -> offer.test(index, task));
        }
        progress.await(layer.name() + " runs " + threads + " tasks at once", () -> gate.inside() >= threads);
        verify(!exact || !offer.test(room, rig.probe(gate)), "%s accepts more than %s tasks", layer.name(), room);
        gate.open();
        progress.await(
                layer.name() + " runs every new task",
                () -> tasks.stream().allMatch(task -> task.runs.get() > 0) && isAtRest(layer));
    }

    /** Whether a submit to the script's layer is sure to be accepted. A hand-off needs a worker that is waiting. */
    private boolean targetAccepts() {
        return !rig.target.isShutdown() && rig.shape.queue() != QueueKind.SYNCHRONOUS;
    }

    /** The tasks that groups and completions make are not {@code Delayed}. */
    private boolean targetAcceptsWrappers() {
        return targetAccepts() && rig.shape.queue() != QueueKind.DELAY;
    }

    private void groupWorks() throws InterruptedException, ExecutionException {
        progress.expect("the group's join returns");
        try {
            rig.group.join();
        } catch (ExecutionException | CancellationException ended) {
            return; // A group that has failed takes no more tasks.
        }
        if (targetAcceptsWrappers()) {
            progress.expect("the group takes as many tasks as its bound, and joins them");
            Gate gate = new Gate();
            for (int i = 0; i < Rig.GROUP_BOUND; i++) {
                rig.group.fork(rig.probe(gate));
            }
            gate.open();
            rig.group.join();
        }
    }

    private void completionsWork() {
        progress.await(
                "the old completions drain", () -> rig.completions.drain() == 0 && rig.completions.pending() == 0);
        if (targetAcceptsWrappers()) {
            int wakeUps = rig.wakeUps.get();
            List<Probe> tasks = new ArrayList<>();
            for (int i = 0; i < Rig.COMPLETIONS_CAPACITY; i++) {
                Probe task = rig.probe(Rig.QUICK);
                task.future = rig.completions.post(task, task);
                tasks.add(task);
            }
            progress.await("a new completion wakes the loop", () -> rig.wakeUps.get() > wakeUps);
            progress.await("new completions are handled", () -> {
                rig.completions.drain();
                return tasks.stream().allMatch(task -> task.handled.get() > 0);
            });
        }
    }

    private void deadlinesFire() throws InterruptedException {
        if (rig.shape.queue() == QueueKind.SYNCHRONOUS) {
            return;
        }
        progress.expect("a new run deadline fires");
        Gate gate = new Gate();
        try {
            rig.pool
                    .submitWithin(Deadlines.running(Duration.ofNanos(200_000)), rig.probe(gate))
                    .get();
            throw new VerifyException("a task that overran its deadline has succeeded");
        } catch (ExecutionException e) {
            verify(e.getCause() instanceof DeadlineException, "a task that overran failed with %s", e.getCause());
        }
        progress.await("a new run deadline interrupts its task", () -> gate.inside() == 0);
    }

    private void timersFireAndHaveRoom() throws InterruptedException, ExecutionException {
        // A timer whose schedule call threw may be set, and nobody can cancel it.
        long unknown = rig.probes().stream()
                .filter(task -> task.timing != Timing.SOON && task.future == null)
                .count();
        progress.await("ended timers are not counted", () -> rig.pool.stats().scheduled() <= unknown);
        progress.expect("there is room for maxTimers timers");
        List<Probe> distant = new ArrayList<>();
        for (long i = Math.min(unknown, 2); i < Shape.MAX_TIMERS; i++) {
            Probe task = rig.probe(Timing.DISTANT, Rig.QUICK);
            task.future = rig.timers().schedule((Runnable) task, 1, DAYS);
            distant.add(task);
        }
        distant.forEach(task -> task.cancel(false));
        progress.expect("a new timer fires");
        Probe soon = rig.probe(Rig.QUICK);
        soon.future = rig.timers().schedule((Runnable) soon, 1, MILLISECONDS);
        requireNonNull(soon.future).get();
    }

    private void terminates() throws InterruptedException {
        progress.expect("the pool terminates");
        verify(rig.executor.awaitTermination(1, DAYS), "awaitTermination gave up early");
        for (Lane lane : rig.lanes) {
            progress.expect(lane.name() + " terminates");
            verify(lane.awaitTermination(1, DAYS), "awaitTermination gave up early");
        }
        for (KeyedExecutor<String> keys : rig.keyed) {
            progress.expect(keys.name() + " terminates");
            verify(keys.awaitTermination(1, DAYS), "awaitTermination gave up early");
        }
    }
}

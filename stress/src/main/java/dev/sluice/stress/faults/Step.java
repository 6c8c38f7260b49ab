package dev.sluice.stress.faults;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.Sluice;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Priority;
import dev.sluice.stress.faults.Probe.Timing;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** What a script can do. A step may throw at any point, and may then be taken again. */
@SuppressWarnings("ImmutableEnumChecker") // The actions are lambdas that capture nothing.
enum Step {
    EXECUTE(fixture -> fixture.service().execute(fixture.probe(Fixture.QUICK))),
    EXECUTE_FAILING(fixture -> fixture.service().execute(fixture.probe(Fixture.FAILING))),
    TRY_EXECUTE(fixture -> fixture.target.tryExecute(fixture.probe(Fixture.QUICK))),
    SUBMIT(fixture -> {
        Probe task = fixture.probe(Fixture.QUICK);
        task.future = fixture.service().submit((Callable<Probe>) task);
    }),
    SUBMIT_SLOW(fixture -> {
        Probe task = fixture.probe(Fixture.SLOW);
        task.future = fixture.service().submit((Runnable) task);
    }),
    SUBMIT_HELD(fixture -> {
        Probe task = fixture.probe(fixture.gate);
        task.future = fixture.service().submit((Runnable) task);
    }),
    SUBMIT_FAILING(fixture -> {
        Probe task = fixture.probe(Fixture.FAILING);
        task.future = fixture.service().submit((Runnable) task);
    }),
    SUBMIT_HIGH(fixture -> {
        Probe task = fixture.probe(Fixture.QUICK);
        task.future = fixture.pool.priority(Priority.HIGH).submit((Runnable) task);
    }),
    SUBMIT_TO_POOL(fixture -> {
        Probe task = fixture.probe(Fixture.QUICK);
        task.future = fixture.pool.submit((Runnable) task);
    }),
    SUPPLY(fixture -> {
        Probe task = fixture.probe(Fixture.QUICK);
        task.future = fixture.target.supplyAsync(task);
    }),
    SUPPLY_FAILING(fixture -> {
        Probe task = fixture.probe(Fixture.FAILING);
        task.future = fixture.target.supplyAsync(task);
    }),
    RUN_ASYNC(fixture -> {
        Probe task = fixture.probe(Fixture.QUICK);
        task.future = fixture.target.runAsync(task);
    }),
    SUBMIT_WITHIN(fixture -> {
        Probe task = fixture.probe(Fixture.QUICK);
        task.future = fixture.target.submitWithin(Deadlines.inQueue(millis(1)), task);
    }),
    SUPPLY_OVERRUNNING(fixture -> {
        Probe task = fixture.probe(fixture.gate);
        task.future = fixture.target.supplyWithin(Deadlines.running(millis(1)), task);
    }),
    OVERRUN_WITH_ACTION(fixture -> {
        Probe task = fixture.probe(fixture.gate);
        task.future = fixture.target.supplyWithin(
                Deadlines.running(millis(1)), () -> Sluice.onCancel(fixture.gate::open, task::get));
    }),
    COMPOSE(fixture -> {
        Probe task = fixture.probe(Fixture.SLOW);
        task.future = fixture.target.composeAsync(() -> fixture.pool.supplyAsync(task));
    }),
    KEY_COMPOSE(fixture -> {
        Probe task = fixture.probe(Fixture.SLOW);
        task.future = fixture.keys().composeAsync("a", () -> fixture.pool.supplyAsync(task));
    }),
    MAP(fixture -> {
        List<Probe> tasks =
                List.of(fixture.probe(Fixture.SLOW), fixture.probe(Fixture.QUICK), fixture.probe(Fixture.FAILING));
        try {
            fixture.target.map(tasks, 2, Probe::get).forEach(result -> {});
        } catch (CompletionException e) {
            throw new ExecutionException(e.getCause()); // As a join reports it.
        }
    }),
    INVOKE_ALL(
            fixture -> fixture.service().invokeAll(List.of(fixture.probe(Fixture.QUICK), fixture.probe(Fixture.SLOW)))),
    INVOKE_ANY(fixture ->
            fixture.service().invokeAny(List.of(fixture.probe(Fixture.FAILING), fixture.probe(Fixture.SLOW)))),
    GET(Step::getNewest),
    CANCEL(fixture -> cancelNewest(fixture, false)),
    INTERRUPT(fixture -> cancelNewest(fixture, true)),
    CANCEL_QUEUED(fixture -> fixture.pool.cancelQueued(task -> true)),
    PURGE(fixture -> ((ThreadPoolExecutor) fixture.executor).purge()),
    REMOVE(fixture -> {
        Probe task = fixture.probe(Fixture.QUICK);
        fixture.executor.execute(task);
        ((ThreadPoolExecutor) fixture.executor).remove(task);
    }),
    KEY_EXECUTE(fixture -> fixture.keys().execute("a", fixture.probe(Fixture.QUICK))),
    KEY_SUBMIT(fixture -> {
        Probe task = fixture.probe(Fixture.SLOW);
        task.future = fixture.keys().submit("a", (Callable<Probe>) task);
    }),
    KEY_HELD(fixture -> {
        Probe task = fixture.probe(fixture.gate);
        task.future = fixture.keys().submit("a", (Callable<Probe>) task);
    }),
    KEY_FAILING(fixture -> {
        Probe task = fixture.probe(Fixture.FAILING);
        task.future = fixture.keys().submit("a", (Callable<Probe>) task);
    }),
    OTHER_KEY_SUPPLY(fixture -> {
        Probe task = fixture.probe(Fixture.QUICK);
        task.future = fixture.keys().supplyAsync("b", task);
    }),
    KEY_PENDING(fixture -> fixture.keys().pending("a")),
    KEY_RESUME(fixture -> fixture.keys().resume("a")),
    SCHEDULE(fixture -> {
        Probe task = fixture.probe(Fixture.QUICK);
        task.future = fixture.timers().schedule((Callable<Probe>) task, 1, MILLISECONDS);
    }),
    SCHEDULE_DISTANT(fixture -> {
        Probe task = fixture.probe(Timing.DISTANT, Fixture.QUICK);
        task.future = fixture.timers().schedule((Runnable) task, 1, HOURS);
    }),
    FIXED_RATE(fixture -> {
        Probe task = fixture.probe(Timing.PERIODIC, Fixture.QUICK);
        task.future = fixture.timers().scheduleAtFixedRate(task, 0, 2, MILLISECONDS);
    }),
    FIXED_DELAY_FAILING(fixture -> {
        Probe task = fixture.probe(Timing.PERIODIC, Fixture.FAILING);
        task.future = fixture.timers().scheduleWithFixedDelay(task, millis(1), millis(2), AfterFailure.CONTINUE);
    }),
    FORK(fixture -> fixture.group.fork(fixture.probe(Fixture.SLOW))),
    FORK_FAILING(fixture -> fixture.group.fork(fixture.probe(Fixture.FAILING))),
    JOIN(fixture -> fixture.group.join()),
    CANCEL_GROUP(Role.REPEATED, fixture -> fixture.group.cancel()),
    POST(fixture -> {
        Probe task = fixture.probe(Fixture.QUICK);
        task.future = fixture.completions.post(task, task);
    }),
    DRAIN(fixture -> fixture.completions.drain()),
    PRESTART(fixture -> fixture.pool.prestartAllCoreThreads()),
    GROW(Role.REPEATED, fixture -> fixture.pool.reconfigure(settings -> settings.threads(fixture.threads + 1))),
    SHRINK(Role.REPEATED, fixture -> fixture.pool.reconfigure(settings -> settings.threads(fixture.threads))),
    ADD_CAPACITY(
            Role.REPEATED, fixture -> fixture.pool.reconfigure(settings -> settings.queueCapacity(Shape.CAPACITY + 1))),
    SET_KEEP_ALIVE(Role.REPEATED, fixture -> ((ThreadPoolExecutor) fixture.executor).setKeepAliveTime(3, MILLISECONDS)),
    PAUSE(fixture -> fixture.pool.pause()),
    RESUME(Role.REPEATED, fixture -> fixture.pool.resume()),
    STATS(fixture -> fixture.pool.stats()),
    DUMP(fixture -> fixture.pool.dump()),
    AWAIT_IDLE(fixture -> fixture.pool.awaitIdle(millis(2))),
    OPEN_LANE(fixture -> fixture.pool.lane("opened-" + System.nanoTime(), lane -> {})),
    CLOSE_LANE(Role.REPEATED, fixture -> fixture.lanes.get(0).close()),
    SHUTDOWN_LANE_NOW(Role.REPEATED, fixture -> fixture.lanes.get(0).shutdownNow()),
    SHUTDOWN_KEYS(Role.REPEATED, fixture -> fixture.keys().shutdown()),
    SHUTDOWN_KEYS_NOW(Role.REPEATED, fixture -> fixture.keys().shutdownNow()),
    SHUTDOWN(Role.REPEATED, fixture -> fixture.executor.shutdown()),
    SHUTDOWN_NOW(Role.REPEATED, fixture -> fixture.handedBack = fixture.executor.shutdownNow()),
    STOP(Role.REPEATED, fixture -> fixture.pool.stop(millis(1), millis(1))),
    CLOSE(Role.REPEATED, fixture -> fixture.pool.close()),
    AWAIT_TERMINATION(fixture -> fixture.executor.awaitTermination(5, MILLISECONDS)),
    HELD(Role.OWN, fixture -> await(fixture, Step::allHeldHaveStarted)),
    RELEASE(Role.OWN, fixture -> fixture.gate.open()),
    SETTLE(Role.OWN, fixture -> await(fixture, Step::allFuturesHaveEnded)),
    REST(Role.OWN, fixture -> LockSupport.parkNanos(5_000_000)),
    RUN_HERE(Role.OWN, fixture -> fixture.probe(Fixture.QUICK).run());

    /** These waits only steer the pool down a path. Nothing fails if one runs out. */
    private static final long PATIENCE_NANOS = 30_000_000;

    /** What the episode does about a step. */
    enum Role {
        /** A call of the pool. If it throws, it may or may not have taken effect. */
        CALL,
        /** A call that is made again after the fault if it threw, since it may have done half of its work. */
        REPEATED,
        /** The harness's own, with no call of the pool. */
        OWN
    }

    private interface Action {
        void apply(Fixture fixture) throws Exception;
    }

    final Role role;
    private final Action action;

    Step(Action action) {
        this(Role.CALL, action);
    }

    Step(Role role, Action action) {
        this.role = role;
        this.action = action;
    }

    void take(Fixture fixture) throws Exception {
        action.apply(fixture);
    }

    private static Duration millis(long millis) {
        return Duration.ofMillis(millis);
    }

    private static void getNewest(Fixture fixture) throws Exception {
        Probe task = fixture.newestPending(true);
        if (task != null) {
            requireNonNull(task.future).get(3, MILLISECONDS);
        }
    }

    private static void cancelNewest(Fixture fixture, boolean interrupt) {
        Probe task = fixture.newestPending(false);
        if (task != null) {
            task.cancel(interrupt);
        }
    }

    private static boolean allHeldHaveStarted(Fixture fixture) {
        for (Probe task = fixture.newest; task != null; task = task.previous) {
            if (task.isPending() && task.timing == Timing.SOON && task.runs.get() == 0) {
                return false;
            }
        }
        return true;
    }

    private static boolean allFuturesHaveEnded(Fixture fixture) {
        return fixture.newestPending(true) == null;
    }

    private static void await(Fixture fixture, Predicate<Fixture> condition) {
        long start = System.nanoTime();
        while (!condition.test(fixture) && System.nanoTime() - start < PATIENCE_NANOS) {
            Gate.parkBriefly();
        }
    }
}

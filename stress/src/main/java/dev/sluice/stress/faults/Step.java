package dev.sluice.stress.faults;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.api.AfterFailure;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Priority;
import dev.sluice.stress.faults.Probe.Timing;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** What a script can do. A step may throw at any point, and may then be taken again. */
@SuppressWarnings("ImmutableEnumChecker") // The actions are lambdas that capture nothing.
enum Step {
    EXECUTE(rig -> rig.service().execute(rig.probe(Rig.QUICK))),
    EXECUTE_FAILING(rig -> rig.service().execute(rig.probe(Rig.FAILING))),
    TRY_EXECUTE(rig -> rig.target.tryExecute(rig.probe(Rig.QUICK))),
    SUBMIT(rig -> {
        Probe task = rig.probe(Rig.QUICK);
        task.future = rig.service().submit((Callable<Probe>) task);
    }),
    SUBMIT_SLOW(rig -> {
        Probe task = rig.probe(Rig.SLOW);
        task.future = rig.service().submit((Runnable) task);
    }),
    SUBMIT_HELD(rig -> {
        Probe task = rig.probe(rig.gate);
        task.future = rig.service().submit((Runnable) task);
    }),
    SUBMIT_FAILING(rig -> {
        Probe task = rig.probe(Rig.FAILING);
        task.future = rig.service().submit((Runnable) task);
    }),
    SUBMIT_HIGH(rig -> {
        Probe task = rig.probe(Rig.QUICK);
        task.future = rig.pool.priority(Priority.HIGH).submit((Runnable) task);
    }),
    SUBMIT_TO_POOL(rig -> {
        Probe task = rig.probe(Rig.QUICK);
        task.future = rig.pool.submit((Runnable) task);
    }),
    SUPPLY(rig -> {
        Probe task = rig.probe(Rig.QUICK);
        task.future = rig.target.supplyAsync(task);
    }),
    SUPPLY_FAILING(rig -> {
        Probe task = rig.probe(Rig.FAILING);
        task.future = rig.target.supplyAsync(task);
    }),
    RUN_ASYNC(rig -> {
        Probe task = rig.probe(Rig.QUICK);
        task.future = rig.target.runAsync(task);
    }),
    SUBMIT_WITHIN(rig -> {
        Probe task = rig.probe(Rig.QUICK);
        task.future = rig.target.submitWithin(Deadlines.inQueue(millis(1)), task);
    }),
    SUPPLY_OVERRUNNING(rig -> {
        Probe task = rig.probe(rig.gate);
        task.future = rig.target.supplyWithin(Deadlines.running(millis(1)), task);
    }),
    INVOKE_ALL(rig -> rig.service().invokeAll(List.of(rig.probe(Rig.QUICK), rig.probe(Rig.SLOW)))),
    INVOKE_ANY(rig -> rig.service().invokeAny(List.of(rig.probe(Rig.FAILING), rig.probe(Rig.SLOW)))),
    GET(Step::getNewest),
    CANCEL(rig -> cancelNewest(rig, false)),
    INTERRUPT(rig -> cancelNewest(rig, true)),
    CANCEL_QUEUED(rig -> rig.pool.cancelQueued(task -> true)),
    PURGE(rig -> ((ThreadPoolExecutor) rig.executor).purge()),
    REMOVE(rig -> {
        Probe task = rig.probe(Rig.QUICK);
        rig.executor.execute(task);
        ((ThreadPoolExecutor) rig.executor).remove(task);
    }),
    KEY_EXECUTE(rig -> rig.keys().execute("a", rig.probe(Rig.QUICK))),
    KEY_SUBMIT(rig -> {
        Probe task = rig.probe(Rig.SLOW);
        task.future = rig.keys().submit("a", task);
    }),
    KEY_HELD(rig -> {
        Probe task = rig.probe(rig.gate);
        task.future = rig.keys().submit("a", task);
    }),
    KEY_FAILING(rig -> {
        Probe task = rig.probe(Rig.FAILING);
        task.future = rig.keys().submit("a", task);
    }),
    OTHER_KEY_SUPPLY(rig -> {
        Probe task = rig.probe(Rig.QUICK);
        task.future = rig.keys().supplyAsync("b", task);
    }),
    KEY_PENDING(rig -> rig.keys().pending("a")),
    KEY_RESUME(rig -> rig.keys().resume("a")),
    SCHEDULE(rig -> {
        Probe task = rig.probe(Rig.QUICK);
        task.future = rig.timers().schedule((Callable<Probe>) task, 1, MILLISECONDS);
    }),
    SCHEDULE_DISTANT(rig -> {
        Probe task = rig.probe(Timing.DISTANT, Rig.QUICK);
        task.future = rig.timers().schedule((Runnable) task, 1, HOURS);
    }),
    FIXED_RATE(rig -> {
        Probe task = rig.probe(Timing.PERIODIC, Rig.QUICK);
        task.future = rig.timers().scheduleAtFixedRate(task, 0, 2, MILLISECONDS);
    }),
    FIXED_DELAY_FAILING(rig -> {
        Probe task = rig.probe(Timing.PERIODIC, Rig.FAILING);
        task.future = rig.timers().scheduleWithFixedDelay(task, millis(1), millis(2), AfterFailure.CONTINUE);
    }),
    FORK(rig -> rig.group.fork(rig.probe(Rig.SLOW))),
    FORK_FAILING(rig -> rig.group.fork(rig.probe(Rig.FAILING))),
    JOIN(rig -> rig.group.join()),
    CANCEL_GROUP(Role.REPEATED, rig -> rig.group.cancel()),
    POST(rig -> {
        Probe task = rig.probe(Rig.QUICK);
        task.future = rig.completions.post(task, task);
    }),
    DRAIN(rig -> rig.completions.drain()),
    PRESTART(rig -> rig.pool.prestartAllCoreThreads()),
    GROW(Role.REPEATED, rig -> rig.pool.reconfigure(settings -> settings.threads(rig.threads + 1))),
    SHRINK(Role.REPEATED, rig -> rig.pool.reconfigure(settings -> settings.threads(rig.threads))),
    ADD_CAPACITY(Role.REPEATED, rig -> rig.pool.reconfigure(settings -> settings.queueCapacity(Shape.CAPACITY + 1))),
    SET_KEEP_ALIVE(Role.REPEATED, rig -> ((ThreadPoolExecutor) rig.executor).setKeepAliveTime(3, MILLISECONDS)),
    PAUSE(rig -> rig.pool.pause()),
    RESUME(Role.REPEATED, rig -> rig.pool.resume()),
    STATS(rig -> rig.pool.stats()),
    DUMP(rig -> rig.pool.dump()),
    AWAIT_IDLE(rig -> rig.pool.awaitIdle(millis(2))),
    OPEN_LANE(rig -> rig.pool.lane("opened-" + System.nanoTime(), lane -> {})),
    CLOSE_LANE(Role.REPEATED, rig -> rig.lanes.get(0).close()),
    SHUTDOWN_LANE_NOW(Role.REPEATED, rig -> rig.lanes.get(0).shutdownNow()),
    SHUTDOWN_KEYS(Role.REPEATED, rig -> rig.keys().shutdown()),
    SHUTDOWN_KEYS_NOW(Role.REPEATED, rig -> rig.keys().shutdownNow()),
    SHUTDOWN(Role.REPEATED, rig -> rig.executor.shutdown()),
    SHUTDOWN_NOW(Role.REPEATED, rig -> rig.handedBack = rig.executor.shutdownNow()),
    STOP(Role.REPEATED, rig -> rig.pool.stop(millis(1), millis(1))),
    CLOSE(Role.REPEATED, rig -> rig.pool.close()),
    AWAIT_TERMINATION(rig -> rig.executor.awaitTermination(5, MILLISECONDS)),
    HELD(Role.OWN, rig -> await(rig, Step::allHeldHaveStarted)),
    RELEASE(Role.OWN, rig -> rig.gate.open()),
    SETTLE(Role.OWN, rig -> await(rig, Step::allFuturesHaveEnded)),
    REST(Role.OWN, rig -> LockSupport.parkNanos(5_000_000)),
    RUN_HERE(Role.OWN, rig -> rig.probe(Rig.QUICK).run());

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
        void apply(Rig rig) throws Exception;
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

    void take(Rig rig) throws Exception {
        action.apply(rig);
    }

    private static Duration millis(long millis) {
        return Duration.ofMillis(millis);
    }

    private static void getNewest(Rig rig) throws Exception {
        Probe task = rig.newestPending(true);
        if (task != null) {
            requireNonNull(task.future).get(3, MILLISECONDS);
        }
    }

    private static void cancelNewest(Rig rig, boolean interrupt) {
        Probe task = rig.newestPending(false);
        if (task != null) {
            task.cancel(interrupt);
        }
    }

    private static boolean allHeldHaveStarted(Rig rig) {
        for (Probe task = rig.newest; task != null; task = task.previous) {
            if (task.isPending() && task.timing == Timing.SOON && task.runs.get() == 0) {
                return false;
            }
        }
        return true;
    }

    private static boolean allFuturesHaveEnded(Rig rig) {
        return rig.newestPending(true) == null;
    }

    private static void await(Rig rig, Predicate<Rig> condition) {
        long start = System.nanoTime();
        while (!condition.test(rig) && System.nanoTime() - start < PATIENCE_NANOS) {
            Gate.nap();
        }
    }
}

package dev.sluice.stress.scale;

import static com.google.common.base.Verify.verify;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Runnables;
import dev.sluice.Sluice;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Deadlines;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import dev.sluice.api.ScheduledPool;
import dev.sluice.api.TaskGroup;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.function.Function;

/**
 * Something that a program may have thousands of, and the operations to time among them. A pool is paused while tasks
 * are submitted, so that they pile up and the figures do not depend on how threads are scheduled.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The pool's counts say whether the tasks ended.
enum Population {
    LANES {
        @Override
        void measure(Timings time) throws Exception {
            Pool pool = paused();
            List<Lane> lanes = time.make("open", index -> pool.lane("lane-" + index, lane -> {}));
            List<Future<?>> futures =
                    time.make("submit", index -> lanes.get(index).submit(NOTHING));
            time.each("stats of each", lanes, Lane::stats);
            observe(time, pool);
            cancelNewestFirst(time, futures);
            lanes.forEach(lane -> lane.execute(NOTHING));
            time.each("cancelQueued on each", lanes, lane -> verify(lane.cancelQueued(task -> true) == 1));
            lanes.forEach(lane -> lane.execute(NOTHING));
            drain(time, pool);
            time.elapsed("submit and get, beside idle ones", () -> {
                for (Lane lane : lanes) {
                    lane.submit(NOTHING).get();
                }
            });
            time.elapsed("execute and awaitIdle, a hundred times", () -> {
                for (Lane lane : lanes.subList(0, 100)) {
                    lane.execute(NOTHING);
                    awaitIdle(pool);
                }
            });
            time.each("close one by one", lanes, Lane::close);
            pool.close();
            end(
                    time,
                    busy -> time.make(
                            index -> busy.lane("lane-" + index, lane -> {}).submit(NOTHING)));
        }
    },
    KEYED_EXECUTORS {
        @Override
        void measure(Timings time) throws Exception {
            Pool pool = paused();
            List<KeyedExecutor<Integer>> all = time.make("open", index -> pool.keyed("keyed-" + index, keys -> {}));
            List<Future<?>> futures =
                    time.make("submit", index -> all.get(index).submit(index, ONE));
            observe(time, pool);
            cancelNewestFirst(time, futures);
            all.forEach(keyed -> keyed.execute(0, NOTHING));
            drain(time, pool);
            time.each("close one by one", all, KeyedExecutor::close);
            pool.close();
            end(
                    time,
                    busy -> time.make(
                            index -> busy.keyed("keyed-" + index, keys -> {}).submit(index, ONE)));
        }
    },
    GROUPS {
        @Override
        void measure(Timings time) throws Exception {
            Pool pool = paused();
            List<TaskGroup> cancelled = time.make("open", index -> pool.group(4));
            time.each("fork", cancelled, group -> group.fork(NOTHING::run));
            observe(time, pool);
            time.each("cancel, newest first", Lists.reverse(cancelled), TaskGroup::cancel);
            List<TaskGroup> groups = time.make(index -> pool.group(4));
            time.each("fork", groups, group -> group.fork(NOTHING::run));
            drain(time, pool);
            time.each("join", groups, TaskGroup::join);
            time.each("close one by one", groups, TaskGroup::close);
            pool.close();
            end(time, busy -> {
                for (TaskGroup group : time.make(index -> busy.group(4))) {
                    group.fork(NOTHING::run);
                }
            });
        }
    },
    TASKS_OF_ONE_GROUP {
        @Override
        void measure(Timings time) throws Exception {
            try (Pool pool = paused()) {
                TaskGroup group = pool.group(time.size());
                time.each("fork", time.make(index -> index), index -> group.fork(NOTHING::run));
                time.once("cancel", group::cancel);
                verify(pool.stats().cancelled() == time.size(), "not all were cancelled: %s", pool.stats());
            }
        }
    },
    KEYS {
        @Override
        void measure(Timings time) throws Exception {
            Pool pool = paused();
            KeyedExecutor<Integer> keyed = pool.keyed("keyed", keys -> keys.afterFailure(AfterFailure.HALT));
            List<Integer> keys = time.make(index -> index);
            List<Future<?>> futures = time.make("submit", key -> keyed.submit(key, ONE));
            observe(time, pool);
            cancelNewestFirst(time, futures);
            List<Future<?>> sorted = time.make(key -> keyed.submit(key, ONE));
            time.each("pending of each", keys, key -> verify(keyed.pending(key) == 1));
            time.each("cancel after pending", Lists.reverse(sorted), future -> verify(future.cancel(false)));
            keys.forEach(key -> keyed.submit(key, FAILING));
            drain(time, pool);
            time.once("haltedKeys", () -> verify(keyed.haltedKeys().size() == time.size()));
            keys.forEach(key -> keyed.execute(key, NOTHING));
            time.once("awaitIdle beside halted keys", () -> awaitIdle(pool));
            pool.pause();
            time.each("resume each", keys, key -> verify(keyed.resume(key)));
            pool.close();
            end(time, busy -> {
                KeyedExecutor<Integer> many = busy.keyed("keyed", settings -> {});
                keys.forEach(key -> many.submit(key, ONE));
            });
        }
    },
    TASKS_OF_ONE_KEY {
        @Override
        void measure(Timings time) throws Exception {
            try (Pool pool = paused()) {
                KeyedExecutor<Integer> keyed = pool.keyed("keyed", keys -> keys.capacityPerKey(time.size()));
                cancelNewestFirst(time, time.make("submit", index -> keyed.submit(0, ONE)));
                time.make(index -> keyed.submit(0, ONE));
                time.once("cancelQueued", () -> verify(pool.cancelQueued(task -> true) == time.size()));
                time.make(index -> keyed.submit(0, ONE));
                drain(time, pool);
            }
        }
    },
    TIMERS {
        @Override
        void measure(Timings time) throws Exception {
            ScheduledPool pool = paused();
            List<Future<?>> futures = time.make("schedule", index -> pool.schedule(NOTHING, 60 + index, MINUTES));
            observe(time, pool);
            cancelNewestFirst(time, futures);
            List<Future<?>> due = time.make("schedule with no delay", index -> pool.schedule(NOTHING, 0, MINUTES));
            time.each("cancel when due", Lists.reverse(due), future -> verify(future.cancel(false)));
            CountDownLatch fired = new CountDownLatch(time.size());
            Runnable fire = fired::countDown;
            time.make(index -> pool.schedule(fire, 1, MILLISECONDS));
            time.elapsed("resume and fire", () -> {
                pool.resume();
                verify(fired.await(1, MINUTES), "not all fired: %s", pool);
            });
            time.make("scheduleAtFixedRate", index -> pool.scheduleAtFixedRate(NOTHING, 1, 1, HOURS));
            time.elapsed("shutdown, of periodic ones", pool::close);
            end(time, busy -> time.make(index -> busy.schedule(NOTHING, 60 + index, MINUTES)));
        }
    },
    DEADLINES {
        @Override
        void measure(Timings time) throws Exception {
            Pool pool = paused();
            Deadlines limits = Deadlines.inQueue(Duration.ofHours(1)).withRun(Duration.ofHours(1));
            List<Future<?>> futures = time.make("submitWithin", index -> pool.submitWithin(limits, ONE));
            observe(time, pool);
            cancelNewestFirst(time, futures);
            time.make(index -> pool.submitWithin(limits, ONE));
            drain(time, pool);
            pool.close();
            end(time, busy -> time.make(index -> busy.submitWithin(limits, ONE)));
        }
    },
    /** At most one has a thread at a time, since the JVM's own cost of starting one grows with their number. */
    POOLS {
        @Override
        void measure(Timings time) throws Exception {
            Function<Integer, Pool> open = index -> Sluice.fixed("pool-" + index, 1);
            List<Pool> pools = time.make("open", open::apply);
            time.once("Sluice.pools", () -> verify(Sluice.pools().size() >= time.size()));
            time.each("stats of each", pools, Pool::stats);
            time.each("dump of each", pools, Pool::dump);
            time.each("reconfigure each", pools, pool -> pool.reconfigure(settings -> settings.queueCapacity(10)));
            time.each("pause and resume each", pools, pool -> {
                pool.pause();
                pool.resume();
            });
            time.each("awaitIdle on each", pools, Population::awaitIdle);
            time.each("submit to one and close it", pools.subList(0, 200), pool -> {
                pool.execute(NOTHING);
                pool.close();
            });
            time.each("close one by one", pools.subList(200, pools.size()), Pool::close);
            time.each("shutdown, newest first", Lists.reverse(time.make(open::apply)), Pool::shutdown);
            time.each(
                    "stop one by one",
                    time.make(open::apply),
                    pool -> verify(pool.stop(PATIENCE).terminated()));
            List<Pool> namesakes = time.make("open under one name", index -> Sluice.fixed("pool", 1));
            time.each("close under one name", namesakes, Pool::close);
        }
    };

    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Runnable NOTHING = Runnables.doNothing();
    private static final Callable<Integer> ONE = () -> 1;
    private static final Callable<Integer> FAILING = () -> {
        throw new IllegalStateException("halts its key");
    };

    /** Times every operation once, among {@code time.size()} of these. */
    abstract void measure(Timings time) throws Exception;

    private static ScheduledPool paused() {
        ScheduledPool pool =
                Sluice.builder("growth").threads(1).cancelTimersOnShutdown().buildScheduled();
        pool.prestartCoreThread();
        pool.pause();
        return pool;
    }

    /** The calls on a whole pool that leave its tasks as they are. */
    private static void observe(Timings time, Pool pool) throws Exception {
        time.once("stats", pool::stats);
        time.once("dump, as text", () -> verify(!pool.dump().toString().isEmpty()));
        time.once("reconfigure", () -> pool.reconfigure(settings -> settings.queueCapacity(100_000)));
        time.once("addListener and removeListener", () -> {
            PoolListener listener = new PoolListener() {};
            pool.addListener(listener);
            pool.removeListener(listener);
        });
        time.once("cancelQueued, of none", () -> verify(pool.cancelQueued(task -> false) == 0));
    }

    /** The order in which a search from the head of a queue is longest. */
    private static void cancelNewestFirst(Timings time, List<Future<?>> futures) throws Exception {
        time.each("cancel, newest first", Lists.reverse(futures), future -> verify(future.cancel(false)));
    }

    private static void drain(Timings time, Pool pool) throws Exception {
        time.elapsed("resume, run and awaitIdle", () -> {
            pool.resume();
            awaitIdle(pool);
        });
        time.once("pause and resume", () -> {
            pool.pause();
            pool.resume();
        });
    }

    private static void awaitIdle(Pool pool) throws InterruptedException {
        verify(pool.awaitIdle(PATIENCE), "not idle: %s", pool);
    }

    /** Times each way to end a pool that {@code load} has filled. */
    private static void end(Timings time, Timings.OperationOn<ScheduledPool> load) throws Exception {
        end(time, load, "shutdown", Pool::shutdown);
        end(time, load, "shutdownNow", Pool::shutdownNow);
        end(time, load, "stop", pool -> pool.stop(Duration.ZERO, PATIENCE));
    }

    private static void end(
            Timings time, Timings.OperationOn<ScheduledPool> load, String name, Timings.OperationOn<Pool> ending)
            throws Exception {
        ScheduledPool pool = paused();
        load.run(pool);
        time.elapsed(name + ", until terminated", () -> {
            ending.run(pool);
            verify(pool.awaitTermination(PATIENCE), "did not terminate: %s", pool);
        });
    }
}

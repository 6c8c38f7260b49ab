package dev.sluice.stress.faults;

import com.google.common.collect.Sets;
import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Growth;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import dev.sluice.api.RejectHandler;
import dev.sluice.stress.QueueKind;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;

/** How an episode's pool is built. */
record Shape(QueueKind queue, Set<Trait> traits) {

    static final int CAPACITY = 3;
    static final int MAX_TIMERS = 8;
    private static final Duration BRIEF = Duration.ofMillis(2);

    /** A way in which a pool differs from one of two threads that aborts when it is full. */
    enum Trait {
        CONSTRUCTED,
        ONE_THREAD,
        EXPIRING_THREADS,
        VIRTUAL_THREADS,
        ON_LANE,
        LANE_BOUND,
        PRIORITIES,
        BOUND_PER_KEY,
        HALTING_KEYS,
        TIMERS,
        CANCELS_TIMERS,
        DEADLINES,
        DECORATED,
        TIMED,
        WATCHED,
        ADAPTIVE,
        BLOCKING,
        EVICTING,
        CALLER_RUNS
    }

    static Shape of(QueueKind queue, Trait... traits) {
        return new Shape(queue, Set.of(traits));
    }

    static Shape of(Trait... traits) {
        return of(QueueKind.SLUICE, traits);
    }

    static Pool poolOf(ExecutorService executor) {
        return executor instanceof SluiceExecutor constructed ? constructed.asPool() : (Pool) executor;
    }

    Shape with(Trait trait) {
        return new Shape(queue, Sets.immutableEnumSet(Sets.union(traits, Set.of(trait))));
    }

    boolean has(Trait trait) {
        return traits.contains(trait);
    }

    int threads() {
        return has(Trait.ONE_THREAD) ? 1 : 2;
    }

    RejectHandler handler() {
        if (has(Trait.BLOCKING)) {
            return RejectHandler.block();
        }
        if (has(Trait.EVICTING)) {
            return RejectHandler.discardOldest();
        }
        return has(Trait.CALLER_RUNS) ? RejectHandler.callerRuns() : RejectHandler.abort();
    }

    ExecutorService build(int threads) {
        ExecutorService executor = has(Trait.CONSTRUCTED) ? constructed(threads) : built(threads);
        if (has(Trait.TIMED)) {
            poolOf(executor).addListener(new PoolListener() {
                @Override
                public boolean timesTasks() {
                    return true;
                }
            });
        }
        return executor;
    }

    private SluiceExecutor constructed(int threads) {
        Duration keepAlive = has(Trait.EXPIRING_THREADS) ? BRIEF : Duration.ofHours(1);
        SluiceExecutor executor = new SluiceExecutor(
                "faults", threads, threads, keepAlive.toNanos(), TimeUnit.NANOSECONDS, queue.create(CAPACITY));
        executor.allowCoreThreadTimeOut(has(Trait.EXPIRING_THREADS));
        return executor;
    }

    private Pool built(int threads) {
        Sluice.Builder builder = Sluice.builder("faults").threads(threads).onReject(handler());
        if (queue == QueueKind.SLUICE) {
            builder.queueCapacity(CAPACITY);
        } else {
            builder.queue(queue.create(CAPACITY));
        }
        for (Trait trait : traits) {
            switch (trait) {
                case EXPIRING_THREADS ->
                    builder.coreThreads(0).growth(Growth.THREADS_FIRST).keepAlive(BRIEF);
                case VIRTUAL_THREADS -> builder.virtualThreads();
                case LANE_BOUND -> builder.totalLaneCapacity(CAPACITY);
                case PRIORITIES -> builder.priorities();
                case TIMERS -> builder.maxTimers(MAX_TIMERS);
                case CANCELS_TIMERS -> builder.cancelTimersOnShutdown();
                case DEADLINES -> builder.deadlines(Deadlines.inQueue(BRIEF).withRun(BRIEF.multipliedBy(2)));
                case DECORATED -> builder.decorator(task -> () -> task.run());
                case ADAPTIVE -> builder.adaptive().maxWait(Duration.ofHours(1));
                case WATCHED -> builder.watchTasksLongerThan(BRIEF).watchSaturationLongerThan(BRIEF);
                default -> {}
            }
        }
        return has(Trait.TIMERS) ? builder.buildScheduled() : builder.build();
    }
}

package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;
import static java.util.Objects.requireNonNull;

import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Ending;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Monitored;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.Priority;
import dev.sluice.api.RejectHandler;
import dev.sluice.stress.soak.Plan.Feature;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The lanes, priority lanes and keys of one round's pool. */
final class ChildExecutors {
    private static final List<Integer> CAPACITIES = List.of(1, 2, 8, 500);

    private final List<Lane> lanes = new ArrayList<>();
    private final List<Monitored> opened = new ArrayList<>();
    private final List<KeyOrder> keys;
    private final Plan plan;
    private final Pool pool;
    private final Occupancy narrowUse;
    private final boolean bulkhead;

    /** The lane whose limit is checked. */
    private @Nullable Lane narrow;

    /** The lane that may be ended while the pool goes on. */
    private @Nullable Lane disposable;

    private @Nullable KeyedExecutor<KeyOrder> keyed;

    /** Each child executor keeps the reject handler that the pool has now. */
    ChildExecutors(Plan plan, Pool pool, SeededRandom random) {
        this.plan = plan;
        this.pool = pool;
        RejectHandler handler = pool.config().rejectHandler();
        int narrowThreads = 1 + random.below(2);
        narrowUse = new Occupancy("a lane", narrowThreads);
        lanes.add(pool);
        if (plan.has(Feature.LANES)) {
            int capacity = plan.flood() ? 8192 : random.pick(CAPACITIES);
            narrow = pool.lane(
                    "narrow",
                    lane -> lane.threads(narrowThreads).queueCapacity(capacity).onReject(handler));
            disposable = pool.lane(
                    "disposable",
                    lane -> lane.queueCapacity(random.pick(CAPACITIES)).onReject(handler));
            lanes.addAll(List.of(narrow, disposable));
        }
        if (plan.has(Feature.PRIORITIES)) {
            Stream.of(Priority.values()).map(pool::priority).forEach(lanes::add);
        }
        opened.addAll(lanes.subList(1, lanes.size()));
        bulkhead = random.oneIn(2);
        int threadsPerKey = bulkhead && !plan.has(Feature.HALTING_KEYS) ? 1 + random.below(3) : 1;
        keys = Stream.generate(() -> new KeyOrder(threadsPerKey))
                .limit(1 << random.below(5))
                .toList();
        if (plan.has(Feature.KEYS) || plan.has(Feature.HALTING_KEYS)) {
            keyed = pool.keyed(
                    "keys",
                    settings -> (bulkhead
                                    ? settings.threadsPerKey(threadsPerKey)
                                    : settings.oldestFirst(random.oneIn(3)))
                            .threads(1 + random.below(4))
                            .capacity(random.pick(CAPACITIES))
                            .capacityPerKey(random.oneIn(2) ? Integer.MAX_VALUE : random.pick(CAPACITIES))
                            .afterFailure(plan.has(Feature.HALTING_KEYS) ? AfterFailure.HALT : AfterFailure.CONTINUE)
                            .onReject(handler.equals(RejectHandler.callerRuns()) ? RejectHandler.block() : handler));
            opened.add(keyed);
        }
    }

    /** The pool itself, or any of its lanes and priority lanes. */
    Lane pick(SeededRandom random) {
        return random.pick(lanes);
    }

    /** Like {@link #pick}, for jobs that are not {@linkplain #prepare prepared}. */
    Lane pickLasting(SeededRandom random) {
        Lane lane = pick(random);
        return lane.equals(disposable) ? pool : lane;
    }

    /** Prepares a job for what may happen to it in {@code lane}. */
    void prepare(Job job, Lane lane) {
        if (lane.equals(disposable) && plan.interferences().contains(Plan.Interference.END_CHILD)) {
            job.note(Fact.INTERRUPT_ASKED);
        } else if (lane.equals(narrow)) {
            job.watchedBy(narrowUse.onWorkers());
        }
    }

    KeyedExecutor<KeyOrder> keyed() {
        return requireNonNull(keyed);
    }

    KeyOrder pickKey(Job job, SeededRandom random) {
        if (plan.has(Feature.HALTING_KEYS)) {
            job.note(Fact.MAY_WAIT);
        }
        if (plan.interferences().contains(Plan.Interference.END_CHILD)) {
            job.note(Fact.INTERRUPT_ASKED);
        }
        KeyOrder key = random.pick(keys);
        job.watchedBy(key.next());
        return key;
    }

    void adapt(AdaptiveMode mode, @Nullable Duration maxWait) {
        if (narrow != null && disposable != null) {
            narrow.reconfigure(settings -> settings.maxWait(maxWait));
            disposable.reconfigure(settings -> settings.adaptive(mode).maxWait(maxWait));
        }
        if (keyed != null) {
            keyed.reconfigure(settings -> settings.adaptive(mode).maxWait(bulkhead ? maxWait : null));
        }
    }

    void resumeKeys() {
        try {
            if (keyed != null) {
                keyed.haltedKeys().forEach(keyed::resume);
            }
        } catch (RejectedExecutionException noThread) {
            verify(!plan.factoryFaults().isEmpty(), "a key was not resumed: %s", noThread);
        }
    }

    /** Ends a lane or the keys, and returns what that handed back. */
    List<Runnable> endOne(SeededRandom random) {
        boolean now = random.oneIn(2);
        if (disposable != null && random.oneIn(2)) {
            disposable.shutdown();
            return now ? disposable.shutdownNow() : List.of();
        } else if (keyed != null && now) {
            return keyed.shutdownNow();
        } else if (keyed != null) {
            keyed.shutdown();
        }
        return List.of();
    }

    /** Call this at rest, with the pool's counts. */
    void check(PoolStats ofPool) {
        List<PoolStats> ofChildren = opened.stream().map(Monitored::stats).toList();
        for (PoolStats stats : ofChildren) {
            verify(stats.active() == 0 && stats.queued() == 0, "a child executor is not at rest: %s", stats);
            verify(
                    ofPool.state() != PoolState.TERMINATED || stats.state() == PoolState.TERMINATED,
                    "a child executor outlived its pool: %s",
                    stats);
        }
        for (Ending ending : Ending.values()) {
            long inChildren =
                    ofChildren.stream().mapToLong(stats -> stats.ended(ending)).sum();
            verify(
                    inChildren <= ofPool.ended(ending),
                    "child executors count %s %s, more than their pool",
                    inChildren,
                    ending);
        }
    }
}

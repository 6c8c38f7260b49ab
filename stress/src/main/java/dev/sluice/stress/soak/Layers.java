package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;
import static java.util.Objects.requireNonNull;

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
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The lanes, levels and keys of one round's pool. */
final class Layers {
    private static final List<Integer> CAPACITIES = List.of(1, 2, 8, 500);

    private final List<Lane> lanes = new ArrayList<>();
    private final List<Monitored> opened = new ArrayList<>();
    private final List<KeyOrder> keys;
    private final Plan plan;
    private final Pool pool;
    private final Occupancy narrowUse;

    /** The lane whose limit is checked. */
    private @Nullable Lane narrow;

    /** The lane that may be ended while the pool goes on. */
    private @Nullable Lane doomed;

    private @Nullable KeyedExecutor<KeyOrder> keyed;

    /** Each layer keeps the reject handler that the pool has now. */
    Layers(Plan plan, Pool pool, Dice dice) {
        this.plan = plan;
        this.pool = pool;
        RejectHandler handler = pool.config().rejectHandler();
        int narrowThreads = 1 + dice.below(2);
        narrowUse = new Occupancy("a lane", narrowThreads);
        lanes.add(pool);
        if (plan.has(Feature.LANES)) {
            int capacity = plan.flood() ? 8192 : dice.pick(CAPACITIES);
            narrow = pool.lane(
                    "narrow",
                    lane -> lane.threads(narrowThreads).queueCapacity(capacity).onReject(handler));
            doomed = pool.lane(
                    "doomed", lane -> lane.queueCapacity(dice.pick(CAPACITIES)).onReject(handler));
            lanes.addAll(List.of(narrow, doomed));
        }
        if (plan.has(Feature.PRIORITIES)) {
            Stream.of(Priority.values()).map(pool::priority).forEach(lanes::add);
        }
        opened.addAll(lanes.subList(1, lanes.size()));
        keys = Stream.generate(KeyOrder::new).limit(1 << dice.below(5)).toList();
        if (plan.has(Feature.KEYS) || plan.has(Feature.HALTING_KEYS)) {
            keyed = pool.keyed(
                    "keys",
                    settings -> settings.threads(1 + dice.below(4))
                            .capacity(dice.pick(CAPACITIES))
                            .capacityPerKey(dice.oneIn(2) ? Integer.MAX_VALUE : dice.pick(CAPACITIES))
                            .afterFailure(plan.has(Feature.HALTING_KEYS) ? AfterFailure.HALT : AfterFailure.CONTINUE)
                            .onReject(handler.equals(RejectHandler.callerRuns()) ? RejectHandler.block() : handler));
            opened.add(keyed);
        }
    }

    /** The pool itself, or any of its lanes and levels. */
    Lane pick(Dice dice) {
        return dice.pick(lanes);
    }

    /** Like {@link #pick}, for jobs that are not {@linkplain #aim aimed}. */
    Lane pickLasting(Dice dice) {
        Lane lane = pick(dice);
        return lane.equals(doomed) ? pool : lane;
    }

    /** Prepares a job for what may happen to it in {@code lane}. */
    void aim(Job job, Lane lane) {
        if (lane.equals(doomed) && plan.troubles().contains(Plan.Trouble.END_LAYER)) {
            job.note(Fact.INTERRUPT_ASKED);
        } else if (lane.equals(narrow)) {
            job.watchedBy(narrowUse.onWorkers());
        }
    }

    KeyedExecutor<KeyOrder> keyed() {
        return requireNonNull(keyed);
    }

    KeyOrder pickKey(Job job, Dice dice) {
        if (plan.has(Feature.HALTING_KEYS)) {
            job.note(Fact.DORMANT);
        }
        if (plan.troubles().contains(Plan.Trouble.END_LAYER)) {
            job.note(Fact.INTERRUPT_ASKED);
        }
        KeyOrder key = dice.pick(keys);
        job.watchedBy(key.next());
        return key;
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
    List<Runnable> endOne(Dice dice) {
        boolean now = dice.oneIn(2);
        if (doomed != null && dice.oneIn(2)) {
            doomed.shutdown();
            return now ? doomed.shutdownNow() : List.of();
        } else if (keyed != null && now) {
            return keyed.shutdownNow();
        } else if (keyed != null) {
            keyed.shutdown();
        }
        return List.of();
    }

    /** Call this at rest, with the pool's counts. */
    void check(PoolStats ofPool) {
        List<PoolStats> ofLayers = opened.stream().map(Monitored::stats).toList();
        for (PoolStats stats : ofLayers) {
            verify(stats.active() == 0 && stats.queued() == 0, "a layer is not at rest: %s", stats);
            verify(
                    ofPool.state() != PoolState.TERMINATED || stats.state() == PoolState.TERMINATED,
                    "a layer outlived its pool: %s",
                    stats);
        }
        for (Ending ending : Ending.values()) {
            long inLayers =
                    ofLayers.stream().mapToLong(stats -> stats.ended(ending)).sum();
            verify(inLayers <= ofPool.ended(ending), "layers count %s %s, more than their pool", inLayers, ending);
        }
    }
}

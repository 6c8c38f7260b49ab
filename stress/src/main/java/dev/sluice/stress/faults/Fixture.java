package dev.sluice.stress.faults;

import dev.sluice.api.AfterFailure;
import dev.sluice.api.Completions;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.Priority;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.ScheduledPool;
import dev.sluice.api.TaskGroup;
import dev.sluice.stress.QueueKind;
import dev.sluice.stress.faults.Shape.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One episode's pool, its child executors, and the tasks that it has been given. One thread at a time submits. */
final class Fixture {

    static final int CHILD_THREADS = 2;
    static final int LANE_CAPACITY = 2;
    static final int KEY_CAPACITY = 2;
    static final int GROUP_BOUND = 2;
    static final int COMPLETIONS_CAPACITY = 2;
    static final List<String> KEYS = List.of("a", "b");

    @SuppressWarnings("StaticAssignmentOfThrowable") // A task must be able to throw it on a full heap.
    static final RuntimeException PLANNED = new RuntimeException("a task fails on purpose");

    static final Runnable QUICK = () -> {};
    static final Runnable SLOW = () -> LockSupport.parkNanos(1_000_000);
    static final Runnable FAILING = () -> {
        throw PLANNED;
    };

    final Shape shape;
    final Fault fault;
    final int threads;
    final ExecutorService executor;
    final Pool pool;
    final List<Lane> lanes = new ArrayList<>();
    final List<KeyedExecutor<String>> keyed = new ArrayList<>();

    /** Where the script submits: the pool, a lane or a priority lane. */
    final Lane target;

    final TaskGroup group;
    final Completions completions;
    final AtomicInteger wakeUps = new AtomicInteger();

    volatile Gate gate = new Gate();
    volatile @Nullable Probe newest;
    volatile List<Runnable> handedBack = List.of();

    /** The step that is being taken, which names the tasks that it submits. */
    volatile String step = "the set-up";

    /** Made beforehand, so that on a full heap it is the pool's allocation that fails, not the script's. */
    private final Probe[] blanks = Stream.generate(Probe::new).limit(32).toArray(Probe[]::new);

    private int blanksUsed;

    Fixture(Shape shape, Fault fault) {
        this.shape = shape;
        this.fault = fault;
        threads = shape.threads() + (fault.scriptRunsInTask() ? 1 : 0);
        executor = shape.build(threads);
        pool = Shape.poolOf(executor);
        if (shape.queue() == QueueKind.SLUICE) {
            openChildren();
        }
        target = shape.has(Trait.ON_LANE)
                ? lanes.get(0)
                : shape.has(Trait.PRIORITIES) ? pool.priority(Priority.LOW) : pool;
        group = target.group(GROUP_BOUND);
        completions = target.completions(COMPLETIONS_CAPACITY, wakeUps::incrementAndGet);
    }

    private void openChildren() {
        RejectHandler handler = shape.handler();
        lanes.add(pool.lane(
                "lane",
                lane -> lane.threads(CHILD_THREADS).queueCapacity(LANE_CAPACITY).onReject(handler)));
        keyed.add(pool.keyed("keys", keys -> {
            keys.threads(CHILD_THREADS).capacity(KEY_CAPACITY * KEYS.size());
            keys.onReject(shape.has(Trait.CALLER_RUNS) ? RejectHandler.abort() : handler);
            keys.afterFailure(shape.has(Trait.HALTING_KEYS) ? AfterFailure.HALT : AfterFailure.CONTINUE);
            if (shape.has(Trait.BOUND_PER_KEY)) {
                keys.capacityPerKey(KEY_CAPACITY);
            }
        }));
        if (shape.has(Trait.PRIORITIES)) {
            Stream.of(Priority.HIGH, Priority.LOW).map(pool::priority).forEach(lanes::add);
        }
    }

    /** The executor whose JDK methods the script calls, so that those of a {@code SluiceExecutor} are tried too. */
    ExecutorService service() {
        return shape.has(Trait.CONSTRUCTED) && !shape.has(Trait.ON_LANE) ? executor : target;
    }

    ScheduledPool timers() {
        return (ScheduledPool) pool;
    }

    KeyedExecutor<String> keys() {
        return keyed.get(0);
    }

    Probe probe(Runnable body) {
        return probe(Probe.Timing.SOON, body);
    }

    Probe probe(Probe.Timing timing, Runnable body) {
        Probe probe = blanksUsed < blanks.length ? blanks[blanksUsed++] : new Probe();
        probe.previous = newest;
        probe.origin = step;
        probe.timing = timing;
        probe.body = body;
        newest = probe;
        return probe;
    }

    List<Probe> probes() {
        List<Probe> all = new ArrayList<>();
        for (Probe probe = newest; probe != null; probe = probe.previous) {
            all.add(0, probe);
        }
        return all;
    }

    /** The latest task whose future has not ended, among those that are due soon or among all. */
    @Nullable
    Probe newestPending(boolean onlySoon) {
        Probe probe = newest;
        while (probe != null && !(probe.isPending() && (!onlySoon || probe.timing == Probe.Timing.SOON))) {
            probe = probe.previous;
        }
        return probe;
    }
}

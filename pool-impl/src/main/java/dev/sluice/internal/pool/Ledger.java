package dev.sluice.internal.pool;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.wait.Counters;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The counts that any thread may add to. A layer's ledger adds to its pool's as well. */
public final class Ledger {

    // Where each run of counters starts. The endings come first.
    private static final int REFUSALS = Ending.values().length;
    private static final int DECLINED = REFUSALS + RejectReason.values().length;
    private static final int RAN_IN_CALLER = DECLINED + RejectReason.values().length;
    private static final int BEGUN_IN_SHIFTS = RAN_IN_CALLER + 1;
    private static final int ENDED_IN_SHIFTS = BEGUN_IN_SHIFTS + 1;
    private static final int BUSY_NANOS = ENDED_IN_SHIFTS + Tally.SHIFT;

    private record Busy(long nanos, Duration total) {
        static final Busy NEVER = new Busy(0, Duration.ZERO);
    }

    private final AtomicReference<Busy> busy = new AtomicReference<>(Busy.NEVER);
    private final Counters counters = new Counters(BUSY_NANOS + 1);
    private final AtomicInteger blocked = new AtomicInteger();
    private final @Nullable Ledger parent;

    Ledger(@Nullable Ledger parent) {
        this.parent = parent;
    }

    public void count(Ending ending, long tasks) {
        add(ending.ordinal(), tasks);
    }

    /** Counts the tasks that one worker runs for a layer. */
    static final class Pen {
        private Counters.@Nullable Cells ofLayer;
        private Counters.@Nullable Cells ofPool;

        /** Called on the worker. In a pool's own ledger this counts nothing. */
        void writeIn(Ledger ledger) {
            ofLayer = ledger.parent == null ? null : ledger.counters.ofCurrentThread();
            ofPool = ledger.parent == null ? null : ledger.parent.counters.ofCurrentThread();
        }

        void countStart() {
            if (ofLayer != null) {
                ofLayer.add(BEGUN_IN_SHIFTS, 1);
            }
        }

        void countEnd(Ending ending) {
            if (ofLayer != null) {
                ofLayer.add(ENDED_IN_SHIFTS + ending.ordinal(), 1);
                requireNonNull(ofPool).add(ENDED_IN_SHIFTS + ending.ordinal(), 1);
            }
        }
    }

    void countRefusal(RejectReason reason) {
        add(REFUSALS + reason.ordinal(), 1);
    }

    /** A refusal and its ending in one add, which is a third of the cost of turning a task away. */
    void countDeclined(RejectReason reason) {
        add(DECLINED + reason.ordinal(), 1);
    }

    private long declined(RejectReason reason) {
        return counters.sum(DECLINED + reason.ordinal());
    }

    void countBusyTime(long nanos) {
        add(BUSY_NANOS, nanos);
    }

    /** The busy time of the tasks that have ended. It may wrap around. */
    long finishedNanos() {
        return counters.sum(BUSY_NANOS);
    }

    /** Adds only what {@code nanos} has gained since the last reading, so that the total neither dips nor overflows. */
    Duration busyTime(long nanos) {
        return busy.updateAndGet(last ->
                        nanos - last.nanos > 0 ? new Busy(nanos, last.total.plusNanos(nanos - last.nanos)) : last)
                .total;
    }

    void countRunInCaller() {
        add(RAN_IN_CALLER, 1);
    }

    void addBlockedSubmitters(int delta) {
        blocked.addAndGet(delta);
        if (parent != null) {
            parent.addBlockedSubmitters(delta);
        }
    }

    long endedInShifts() {
        return counters.sum(ENDED_IN_SHIFTS, BUSY_NANOS);
    }

    /** How many of a layer's tasks are on a worker. */
    public int active() {
        return (int) Math.max(0, counters.sum(BEGUN_IN_SHIFTS) - endedInShifts());
    }

    /** A layer's statistics. It has no threads of its own, and shows those that it is using. */
    public PoolStats read(PoolState state, Layer layer, Times times) {
        var ended = endings(Roster.EMPTY);
        int active = active();
        return new PoolStats(
                state,
                active,
                0,
                active,
                Ints.saturatedCast(layer.queued()),
                0,
                Ints.saturatedCast(layer.scheduled()),
                blocked.get(),
                0,
                0,
                counters.sum(RAN_IN_CALLER),
                times.busy(),
                times.oldestWait(),
                ended,
                rejections());
    }

    /** Tasks move from queued to active to ended. Reading in the reverse order counts none of them twice. */
    PoolStats read(PoolState state, Roster roster, WorkQueue queue, Layers layers, Times times) {
        var ended = endings(roster);
        int active = roster.active();
        int size = queue.asBlockingQueue().size();
        int handedOver = queue.handedOver(size);
        long inLayers = layers.sum(Layer::queued);
        return new PoolStats(
                state,
                roster.size(),
                roster.largest(),
                Math.min(active + handedOver, roster.size()),
                Ints.saturatedCast(size - handedOver + inLayers),
                Ints.saturatedCast(inLayers),
                Ints.saturatedCast(layers.sum(Layer::scheduled)),
                blocked.get(),
                roster.size() + roster.retired(),
                roster.retired(),
                counters.sum(RAN_IN_CALLER),
                times.busy(),
                times.oldestWait(),
                ended,
                rejections());
    }

    private Map<Ending, Long> endings(Roster roster) {
        return Maps.toMap(Arrays.asList(Ending.values()), ending -> {
            int index = ending.ordinal();
            long declined = ending == Ending.REJECTED
                    ? Arrays.stream(RejectReason.values())
                            .mapToLong(this::declined)
                            .sum()
                    : 0;
            long onWorkers = index < Tally.SHIFT ? roster.ended(index) + counters.sum(ENDED_IN_SHIFTS + index) : 0;
            return counters.sum(index) + declined + onWorkers;
        });
    }

    private Map<RejectReason, Long> rejections() {
        return Maps.toMap(
                Arrays.asList(RejectReason.values()),
                reason -> counters.sum(REFUSALS + reason.ordinal()) + declined(reason));
    }

    private void add(int counter, long delta) {
        counters.ofCurrentThread().add(counter, delta);
        if (parent != null) {
            parent.counters.ofCurrentThread().add(counter, delta);
        }
    }
}

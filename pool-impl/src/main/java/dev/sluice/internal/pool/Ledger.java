package dev.sluice.internal.pool;

import com.google.common.collect.Maps;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectReason;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts what happens off the workers, who keep their own {@link Tally}, and adds the two up. */
final class Ledger {

    private static final int REASONS = RejectReason.values().length;

    // Where each run of counters starts. The endings come first.
    private static final int REFUSALS = Ending.values().length;
    private static final int RAN_IN_CALLER = REFUSALS + REASONS;

    private final Counters counters = new Counters(RAN_IN_CALLER + 1);
    private final AtomicInteger blocked = new AtomicInteger();

    void count(Ending ending) {
        count(ending, 1);
    }

    void count(Ending ending, long tasks) {
        counters.add(ending.ordinal(), tasks);
    }

    void countRefusal(RejectReason reason) {
        counters.add(REFUSALS + reason.ordinal(), 1);
    }

    void countRunInCaller() {
        counters.add(RAN_IN_CALLER, 1);
    }

    void addBlockedSubmitters(int delta) {
        blocked.addAndGet(delta);
    }

    /** Tasks move from queued to active to ended. Reading in the reverse order counts none of them twice. */
    PoolStats read(PoolState state, Roster roster, WorkQueue queue) {
        var ended = Maps.toMap(Arrays.asList(Ending.values()), ending -> ended(ending, roster));
        var rejections =
                Maps.toMap(Arrays.asList(RejectReason.values()), reason -> counters.sum(REFUSALS + reason.ordinal()));
        int active = roster.active();
        int size = queue.asBlockingQueue().size();
        int handedOver = queue.handedOver(size);
        return new PoolStats(
                state,
                roster.size(),
                roster.largest(),
                Math.min(active + handedOver, roster.size()),
                size - handedOver,
                blocked.get(),
                roster.size() + roster.retired(),
                roster.retired(),
                counters.sum(RAN_IN_CALLER),
                ended,
                rejections);
    }

    private long ended(Ending ending, Roster roster) {
        int index = ending.ordinal();
        return counters.sum(index) + (index < Tally.ENDINGS ? roster.ended(index) : 0);
    }
}

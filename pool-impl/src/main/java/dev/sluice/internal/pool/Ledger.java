package dev.sluice.internal.pool;

import com.google.common.collect.Maps;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectReason;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Counts what happens off the workers, who keep their own {@link Tally}, and adds the two up. */
final class Ledger {

    private final LongAdder[] endings = adders(Ending.values().length);
    private final LongAdder[] refusals = adders(RejectReason.values().length);

    /** Refusals by {@code tryExecute}. Each is also an ending, and one add is half the cost of two. */
    private final LongAdder[] declines = adders(RejectReason.values().length);

    private final LongAdder ranInCaller = new LongAdder();
    private final AtomicInteger blocked = new AtomicInteger();

    void count(Ending ending) {
        endings[ending.ordinal()].increment();
    }

    void count(Ending ending, long tasks) {
        endings[ending.ordinal()].add(tasks);
    }

    void countRefusal(RejectReason reason) {
        refusals[reason.ordinal()].increment();
    }

    void countDecline(RejectReason reason) {
        declines[reason.ordinal()].increment();
    }

    void countRunInCaller() {
        ranInCaller.increment();
    }

    void addBlockedSubmitters(int delta) {
        blocked.addAndGet(delta);
    }

    /** Tasks move from queued to active to ended. Reading in the reverse order counts none of them twice. */
    PoolStats read(PoolState state, Roster roster, WorkQueue queue) {
        var ended = Maps.toMap(Arrays.asList(Ending.values()), ending -> ended(ending, roster));
        var rejections = Maps.toMap(
                Arrays.asList(RejectReason.values()),
                reason -> refusals[reason.ordinal()].sum() + declines[reason.ordinal()].sum());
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
                ranInCaller.sum(),
                ended,
                rejections);
    }

    private long ended(Ending ending, Roster roster) {
        long sum = endings[ending.ordinal()].sum();
        if (ending.ordinal() < Tally.ENDINGS) {
            sum += roster.ended(ending.ordinal());
        } else if (ending == Ending.REJECTED) {
            sum += Arrays.stream(declines).mapToLong(LongAdder::sum).sum();
        }
        return sum;
    }

    private static LongAdder[] adders(int count) {
        return Stream.generate(LongAdder::new).limit(count).toArray(LongAdder[]::new);
    }
}

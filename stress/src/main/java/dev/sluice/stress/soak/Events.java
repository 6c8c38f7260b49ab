package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;

import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectReason;
import java.util.concurrent.atomic.LongAdder;

/** Counts what a listener hears. */
final class Events implements PoolListener {
    private final LongAdder tasksUnfinished = new LongAdder();
    private final LongAdder negativeTimes = new LongAdder();
    private final LongAdder rejections = new LongAdder();
    private final LongAdder threadsStarted = new LongAdder();
    private final LongAdder threadsRetired = new LongAdder();
    private final LongAdder terminations = new LongAdder();
    private final boolean timed;

    Events(boolean timed) {
        this.timed = timed;
    }

    @Override
    public boolean timesTasks() {
        return timed;
    }

    @Override
    public void taskStarted(Object task, long waitedNanos) {
        tasksUnfinished.increment();
        if (waitedNanos < UNKNOWN_WAIT) {
            negativeTimes.increment();
        }
    }

    @Override
    public void taskFinished(Object task, long ranNanos) {
        tasksUnfinished.decrement();
        if (ranNanos < 0) {
            negativeTimes.increment();
        }
    }

    @Override
    public void taskRejected(Object task, RejectReason reason) {
        rejections.increment();
    }

    @Override
    public void threadStarted(Thread thread) {
        threadsStarted.increment();
    }

    @Override
    public void threadRetired(Thread thread) {
        threadsRetired.increment();
    }

    @Override
    public void stateChanged(PoolState state) {
        if (state == PoolState.TERMINATED) {
            terminations.increment();
        }
    }

    /** Checks what was heard against the final counts of a pool that started {@code threads} working threads. */
    void check(PoolStats stats, long threads) {
        expect("tasks that a listener heard start but not finish", tasksUnfinished.sum(), 0);
        expect("negative times", negativeTimes.sum(), 0);
        expect("terminations heard", terminations.sum(), 1);
        expect("threads heard to start", threadsStarted.sum(), threads);
        expect("threads heard to retire", threadsRetired.sum(), threads);
        expect("threadsStarted", stats.threadsStarted(), threads);
        expect("threadsRetired", stats.threadsRetired(), threads);
        expect(
                "rejections heard",
                rejections.sum(),
                stats.rejections().values().stream().mapToLong(Long::longValue).sum());
    }

    private static void expect(String what, long actual, long expected) {
        verify(actual == expected, "%s: %s, but should be %s", what, actual, expected);
    }
}

package dev.sluice.internal.wait;

import dev.sluice.internal.util.Platform;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/** A platform for one thread: each clock read takes 100 ns, and a sleep or a yield runs what the test has set. */
final class ScriptedPlatform implements Platform {

    final List<Long> naps = new ArrayList<>();
    final List<Thread> unparked = new ArrayList<>();
    LongConsumer duringNap = nanos -> {};
    Runnable duringYield = () -> {};
    boolean oneProcessor;
    long now;

    @Override
    public long nanoTime() {
        now += 100;
        return now;
    }

    @Override
    public void park(Object blocker, long nanos) {
        naps.add(nanos);
        now += nanos;
        duringNap.accept(nanos);
    }

    @Override
    public void unpark(Thread thread) {
        unparked.add(thread);
    }

    @Override
    public void yieldNow() {
        duringYield.run();
    }

    @Override
    public boolean canSpin() {
        return !oneProcessor;
    }

    @Override
    public boolean hasOneProcessor() {
        return oneProcessor;
    }
}

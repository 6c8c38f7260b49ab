package dev.sluice.internal.wait;

import dev.sluice.internal.util.Platform;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/** A platform for one thread: each clock read takes 100 ns, and a park, a spin or a yield runs what the test has set. */
public final class ScriptedPlatform implements Platform {

    public final List<Long> parks = new ArrayList<>();
    public final List<Long> spins = new ArrayList<>();
    public LongConsumer duringPark = nanos -> {};
    public LongConsumer duringSpin = nanos -> {};
    Runnable duringYield = () -> {};
    boolean oneProcessor;
    public long now;

    @Override
    public long nanoTime() {
        now += 100;
        return now;
    }

    @Override
    public void park(Object blocker, long nanos) {
        parks.add(nanos);
        now += nanos;
        duringPark.accept(nanos);
    }

    @Override
    public void unpark(Thread thread) {}

    @Override
    public void spinFor(long nanos) {
        spins.add(nanos);
        now += nanos;
        duringSpin.accept(nanos);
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

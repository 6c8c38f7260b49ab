package dev.sluice.stress.memory;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** Holds two actors until both have come. Without it, the one with less to do runs ahead and never meets the other. */
final class SpinBarrier {
    private static final int SPINS_BEFORE_YIELD = 2000;
    private static final int MOST_STAGGER = 64;

    private final AtomicInteger arrived = new AtomicInteger();

    void cross() {
        arrived.incrementAndGet();
        spinUntil(() -> arrived.get() == 2);
        for (int i = ThreadLocalRandom.current().nextInt(MOST_STAGGER); i > 0; i--) {
            arrived.get(); // Varies who is ahead, and by how much.
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // On a loaded machine the other actor may need this processor.
    static void spinUntil(BooleanSupplier done) {
        for (int spins = 0; !done.getAsBoolean(); spins++) {
            if (spins > SPINS_BEFORE_YIELD) {
                Thread.yield();
            }
        }
    }
}

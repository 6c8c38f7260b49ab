package dev.sluice.internal.wait;

import dev.sluice.internal.util.Platform;
import java.util.function.LongSupplier;

/**
 * Keeps threads from slowing each other at one end of a queue. One thread alone passes an element in about 20 ns. Two
 * on different processors trade a cache line for each element, and pass fewer between them.
 *
 * <p>Only {@link #standBy} parks, and only workers call it. Nothing waits here for a signal, so no wake-up can be lost.
 * It all does nothing while the pool's {@link AdaptiveSpinner} is disabled. Times are in nanoseconds.
 */
public final class ContentionBackoff {

    /** How long the loser of a race leaves the winner alone. */
    public static final int PAUSE = 1_000;

    /** The time per element below which one more thread adds only contention. */
    static final int FAST = 250;

    /** If tiny tasks give way to long ones, a worker that is standing by joins in at most two of these later. */
    static final int PARK = 100_000;

    /** So that a worker gets back to its loop, where it may have to retire, however long the flood lasts. */
    static final int MOST_PARKS = 20;

    /** A producer that finds less room than this spends more on checking for room than on using it. */
    private static final int BATCH = 32;

    private static final int TIME_PER_POLL = 20;

    private final AdaptiveSpinner spinner;
    private final Platform platform;
    private final LongSupplier consumed;

    /** {@code consumed} estimates how many elements consumers have taken so far. */
    public ContentionBackoff(AdaptiveSpinner spinner, LongSupplier consumed) {
        this.spinner = spinner;
        this.consumed = consumed;
        platform = spinner.platform();
    }

    /** For a thread that has lost a race for a slot. */
    public void pause() {
        if (spinner.mayBackOff()) {
            platform.spinFor(PAUSE);
        }
    }

    /** For a producer that has found {@code room} slots free. If those are few, it spins while consumers free more. */
    public void awaitBatch(long room, long capacity) {
        long batch = Math.min(BATCH, capacity / 4);
        if (room > 0 && room < batch && spinner.mayBackOff()) {
            platform.spinFor(batch * TIME_PER_POLL);
        }
    }

    /** For a worker that has run into another. It pauses, and then parks for as long as the others are fast without it. */
    public void standBy() {
        if (!spinner.mayBackOff()) {
            return;
        }
        long count = consumed.getAsLong();
        long time = platform.nanoTime();
        platform.spinFor(PAUSE);
        for (int parks = 0; parks < MOST_PARKS; parks++) {
            long taken = consumed.getAsLong() - count;
            long elapsed = platform.nanoTime() - time;
            if (taken * FAST <= elapsed) {
                return;
            }
            count += taken;
            time += elapsed;
            platform.park(this, PARK);
        }
    }
}

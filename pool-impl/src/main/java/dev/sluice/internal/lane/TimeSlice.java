package dev.sluice.internal.lane;

import dev.sluice.internal.util.Platform;

/**
 * One turn on a thread that others are waiting for. A task of any real length ends it, so those take turns one by one.
 * Tiny tasks share one, since changing turns costs more than they do.
 */
public final class TimeSlice {

    private static final long LENGTH = 20_000;
    private static final int MOST_TASKS = 64;

    /** After the first task, the clock is read only this often; and once they have proved tiny, more seldom still. */
    private static final int TASKS_PER_LOOK = 4;

    private static final int TINY_TASKS_PER_LOOK = 16;
    private static final int TINY = 250;

    private final Platform platform;
    private final long start;
    private int tasks;
    private int nextLook = 1;
    private long elapsed;

    public TimeSlice(Platform platform) {
        this.platform = platform;
        start = platform.nanoTime();
    }

    /** Called after each task. Once this has been true, it stays so. */
    public boolean isOver() {
        if (elapsed < LENGTH && tasks < MOST_TASKS && ++tasks == nextLook) {
            elapsed = platform.nanoTime() - start;
            nextLook += tasks > 1 && elapsed < (long) tasks * TINY ? TINY_TASKS_PER_LOOK : TASKS_PER_LOOK;
        }
        return elapsed >= LENGTH || tasks == MOST_TASKS;
    }

    /** How many nanoseconds it took, if it is over because its tasks were not tiny; else 0. */
    public long timeIfSlow() {
        return elapsed >= LENGTH ? elapsed : 0;
    }
}

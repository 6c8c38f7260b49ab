package dev.sluice.internal.lane;

import dev.sluice.internal.util.Platform;

/**
 * How long a worker stays with one child executor or key while others are waiting. A task of any real length ends the
 * slice. Tiny tasks share one, since switching costs more than they do.
 */
public final class TimeSlice {

    private static final long LENGTH = 20_000;
    private static final int MOST_TASKS = 64;

    /** The clock is read after the first task, and then this often. A reading costs as much as a tiny task. */
    private static final int TASKS_PER_READING = 8;

    private final Platform platform;
    private final long start;
    private int tasks;
    private long elapsed;
    private long lapStart;

    public TimeSlice(Platform platform) {
        this.platform = platform;
        start = platform.nanoTime();
    }

    /** Called after each task. Once this has been true, it stays so. */
    public boolean isOver() {
        if (elapsed < LENGTH && tasks < MOST_TASKS && tasks++ % TASKS_PER_READING == 0) {
            elapsed = platform.nanoTime() - start;
        }
        return elapsed >= LENGTH || tasks == MOST_TASKS;
    }

    /** Like {@link #isOver}, for a task whose own time is wanted. */
    public boolean isOverNow() {
        tasks++;
        elapsed = platform.nanoTime() - start;
        return elapsed >= LENGTH || tasks >= MOST_TASKS;
    }

    /** The nanoseconds up to the last reading that no earlier call has returned. */
    public long takeLap() {
        long lap = elapsed - lapStart;
        lapStart = elapsed;
        return lap;
    }

    /** The reading of the clock at which the current lap began. */
    public long lapStart() {
        return start + lapStart;
    }

    /** How many nanoseconds it took, if it is over because its tasks were not tiny; else 0. */
    public long timeIfSlow() {
        return elapsed >= LENGTH ? elapsed : 0;
    }
}

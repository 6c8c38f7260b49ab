package dev.sluice.internal.pool;

import dev.sluice.internal.wait.Platform;

/**
 * One turn on a thread that others are waiting for. A task of any real length ends it, so those take turns one by one.
 * Tiny tasks share one, since changing turns costs more than they do.
 */
public final class Slice {

    private static final long LENGTH = 20_000;
    private static final int MOST_TASKS = 64;

    /** After the first task, the clock is read only this often. */
    private static final int TASKS_PER_LOOK = 4;

    private final Platform platform;
    private final long start;
    private int tasks;

    public Slice(Platform platform) {
        this.platform = platform;
        start = platform.nanoTime();
    }

    /** Called after each task. Once this has been true, it stays so. */
    public boolean isOver() {
        if (tasks < MOST_TASKS && tasks++ % TASKS_PER_LOOK == 0 && platform.nanoTime() - start >= LENGTH) {
            tasks = MOST_TASKS;
        }
        return tasks == MOST_TASKS;
    }
}

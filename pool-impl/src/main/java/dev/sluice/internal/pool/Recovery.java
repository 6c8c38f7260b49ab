package dev.sluice.internal.pool;

import dev.sluice.internal.task.PendingPromises;
import dev.sluice.internal.task.PromisedTask;
import org.jspecify.annotations.Nullable;

/**
 * Makes up for a step that an {@code Error} cut short after its change had been made: a signal that was not given, a
 * thread that was not started, a promise that was not completed.
 *
 * <p>Nobody records which step it was. Every such step can be repeated, so the pool repeats them all until that goes
 * through. Workers do so between tasks, and so does whoever waits for termination.
 */
public final class Recovery {
    private static final long RETRY_NANOS = 10_000_000;

    private final PendingPromises promises = new PendingPromises();
    private final Runnable wakeWorkers;
    private final Runnable repeatSteps;

    /** Set directly only by a thread that has no stack left for {@link #request}. */
    volatile boolean requested;

    private volatile boolean lastTryFailed;
    private volatile long lastTry;

    Recovery(Runnable wakeWorkers, Runnable repeatSteps) {
        this.wakeWorkers = wakeWorkers;
        this.repeatSteps = repeatSteps;
    }

    /** Never throws. The flag is set before the workers are woken, so one that is about to sleep sees one or the other. */
    public void request() {
        requested = true;
        try {
            wakeWorkers.run();
        } catch (RuntimeException | Error thrown) {
            // The next worker to finish a task, or to be hired, finds the flag.
        }
    }

    void completeLater(PromisedTask<?> task) {
        promises.add(task);
        request();
    }

    boolean isRequested() {
        return requested;
    }

    /** Whether it is time for a try. After one that failed there is a gap, in which tasks go on running. */
    boolean isDue() {
        return requested && (!lastTryFailed || System.nanoTime() - lastTry >= RETRY_NANOS);
    }

    /** For a caller that has ended many tasks, and may have left no worker: throws if a promise still cannot be completed. */
    void finishPromises() {
        Error noMemory = completePromises();
        if (noMemory != null) {
            throw noMemory;
        }
    }

    private @Nullable Error completePromises() {
        for (PromisedTask<?> task = promises.poll(); task != null; task = promises.poll()) {
            if (!promises.isEmpty()) {
                request(); // Another worker must come for the rest, if this one's dependent stages block.
            }
            Error noMemory = task.tryComplete();
            if (noMemory != null) {
                promises.add(task);
                return noMemory;
            }
        }
        return null;
    }

    /** Never throws. */
    void runIfDue() {
        if (!isDue()) {
            return;
        }
        requested = false; // First, so that a request made meanwhile leads to another try.
        boolean recovered = true;
        try {
            repeatSteps.run();
        } catch (RuntimeException | Error thrown) {
            recovered = false;
        }
        if (completePromises() != null || !recovered) {
            requested = true;
        }
        lastTry = System.nanoTime();
        lastTryFailed = requested;
    }
}

package dev.sluice.internal.executor;

import dev.sluice.internal.task.CompletableTask;
import dev.sluice.internal.task.PendingCompletions;
import org.jspecify.annotations.Nullable;

/**
 * Finishes work that an {@code Error} interrupted after its change had been made: a signal that was not sent, a thread
 * that was not started, a {@code CompletableFuture} that was not completed.
 *
 * <p>Nobody records which step failed. All such steps are safe to repeat, so the pool repeats them all until none
 * throws. Workers do so between tasks, and so does a thread that waits for the pool.
 */
public final class Recovery {

    private static final long RETRY_NANOS = 10_000_000;

    private final PendingCompletions completions = new PendingCompletions();
    private final Runnable wakeWorkers;
    private final Runnable repeatSteps;

    /** Set directly only by a thread that has no stack left for a call of {@link #request}. */
    public volatile boolean requested;

    private volatile boolean lastTryFailed;
    private volatile long lastTry;

    public Recovery(Runnable wakeWorkers, Runnable repeatSteps) {
        this.wakeWorkers = wakeWorkers;
        this.repeatSteps = repeatSteps;
    }

    /** Never throws. The flag is set first, so a worker that is about to park either sees it or is woken. */
    public void request() {
        requested = true;
        try {
            wakeWorkers.run();
        } catch (RuntimeException | Error thrown) {
            // The next worker that starts, or finishes a task, finds the flag.
        }
    }

    public boolean isRequested() {
        return requested;
    }

    /** Whether it is time for a try. A failed one is followed by a gap, in which tasks go on running. */
    public boolean isDue() {
        return requested && (!lastTryFailed || System.nanoTime() - lastTry >= RETRY_NANOS);
    }

    /** Never throws. */
    public void runIfDue() {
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
        if (tryCompletePending() != null || !recovered) {
            requested = true;
        }
        lastTry = System.nanoTime();
        lastTryFailed = requested;
    }

    void completeLater(CompletableTask<?> task) {
        completions.add(task);
        request();
    }

    /** For a caller that has ended tasks, and may have left no worker to recover: throws if there is still no memory. */
    public void completePending() {
        Error noMemory = tryCompletePending();
        if (noMemory != null) {
            throw noMemory;
        }
    }

    private @Nullable Error tryCompletePending() {
        for (CompletableTask<?> task = completions.poll(); task != null; task = completions.poll()) {
            if (!completions.isEmpty()) {
                request(); // This one's dependent stages may block, so another worker must come for the rest.
            }
            Error noMemory = task.tryComplete();
            if (noMemory != null) {
                completions.add(task);
                return noMemory;
            }
        }
        return null;
    }
}

package dev.sluice.internal.task;

import dev.sluice.api.Ending;
import dev.sluice.internal.queue.IndexedElement;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.wait.AdaptiveSpinner;

/** What a {@link TaskFuture} needs from the executor that it was submitted to. */
public interface FutureOwner {

    /**
     * Removes this very task if it is still queued here, and records that ending for it. For a future this takes
     * constant time, except in a plugged-in queue.
     */
    boolean remove(Runnable task, Ending ending);

    /** About how many tasks were submitted after this one, if it is still queued. */
    default long queuedBehind(IndexedElement future) {
        return 0;
    }

    /** A task has passed its run deadline, which its future is about to show. It must not block or run users' code. */
    default void onRunDeadline() {}

    /** Follows {@link #onRunDeadline}, once the future has failed. */
    default void afterRunDeadline() {}

    /** A task has passed its queue deadline, and nobody is waiting or listening for its future. */
    void onUnobservedExpiry(Throwable cause);

    Platform platform();

    AdaptiveSpinner spinner();
}

package dev.sluice.internal.task;

import dev.sluice.api.Ending;
import dev.sluice.internal.queue.IndexedElement;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.wait.AdaptiveSpinner;

/** What a {@link TaskFuture} needs from the place where it waits. */
public interface FutureOwner {
    /** The host of a future that is never submitted. */
    FutureOwner NONE = new FutureOwner() {
        @Override
        public boolean remove(Runnable task, Ending ending) {
            return false;
        }

        @Override
        public Platform platform() {
            return Platform.system();
        }

        @Override
        public AdaptiveSpinner resultSpinner() {
            return new AdaptiveSpinner(platform());
        }
    };

    /**
     * Takes this very task out, if it is still waiting here, and counts that ending for it. Takes constant time for a
     * future, except in a foreign queue.
     */
    boolean remove(Runnable task, Ending ending);

    /** About how many tasks were submitted after this one, if it is still queued. */
    default long queuedBehind(IndexedElement future) {
        return 0;
    }

    /** A running task has passed its limit. Called before its future shows that; it must not block or run users' code. */
    default void onRunDeadline() {}

    /** A task has failed without running. */
    default void onFailedUnrun(TaskFuture<?> future, Throwable cause) {}

    /** Takes over a promise that could not be completed, for want of memory. */
    default void completeLater(CompletableTask<?> task) {}

    Platform platform();

    /** Shared by all who wait on one pool's futures, so that they learn together whether spinning pays. */
    AdaptiveSpinner resultSpinner();
}

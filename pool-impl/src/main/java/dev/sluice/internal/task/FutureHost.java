package dev.sluice.internal.task;

import dev.sluice.api.Ending;
import dev.sluice.internal.queue.Ticket;
import dev.sluice.internal.wait.Platform;
import dev.sluice.internal.wait.Spinner;

/** What a {@link TaskFuture} needs from the place where it waits. */
public interface FutureHost {
    /** The host of a future that is never submitted. */
    FutureHost NONE = new FutureHost() {
        @Override
        public boolean remove(Runnable task, Ending ending) {
            return false;
        }

        @Override
        public Platform platform() {
            return Platform.system();
        }

        @Override
        public Spinner resultSpinner() {
            return new Spinner(platform());
        }
    };

    /**
     * Takes this very task out, if it is still waiting here, and counts that ending for it. Takes constant time for a
     * future, except in a foreign queue.
     */
    boolean remove(Runnable task, Ending ending);

    /** About how many tasks were submitted after this one, if it is still queued. */
    default long queuedBehind(Ticket future) {
        return 0;
    }

    /** A running task has passed its limit. Called before its future shows that; it must not block or run users' code. */
    default void overran() {}

    /** A task has failed without running. */
    default void failedUnrun(TaskFuture<?> future, Throwable cause) {}

    /** Takes over a promise that could not be completed, for want of memory. */
    default void completeLater(PromisedTask<?> task) {}

    Platform platform();

    /** Shared by all who wait on one pool's futures, so that they learn together whether spinning pays. */
    Spinner resultSpinner();
}

package dev.sluice.internal.task;

import dev.sluice.api.Ending;
import dev.sluice.internal.queue.Ticket;
import dev.sluice.internal.wait.Platform;
import dev.sluice.internal.wait.Spinner;

/** What a {@link TaskFuture} needs from the place where it waits. */
public interface FutureHost {

    /**
     * Takes this very task out, if it is still waiting here, and counts that ending for it. Takes constant time for a
     * future, except in a foreign queue.
     */
    boolean remove(Runnable task, Ending ending);

    /** About how many tasks were submitted after this one, if it is still queued. */
    default long queuedBehind(Ticket future) {
        return 0;
    }

    Platform platform();

    /** Shared by all who wait on one pool's futures, so that they learn together whether spinning pays. */
    Spinner resultSpinner();
}

package dev.sluice.internal.task;

import dev.sluice.internal.wait.Platform;
import dev.sluice.internal.wait.Spinner;

/** What a {@link TaskFuture} needs from its pool. */
public interface FutureHost {

    /** Frees the slot of a future that was cancelled before it started, if it still has one. */
    void withdraw(TaskFuture<?> cancelled);

    /** About how many tasks were submitted after this one, if it is still queued. */
    long queuedBehind(TaskFuture<?> future);

    Platform platform();

    /** Shared by all who wait on this pool's futures, so that they learn together whether spinning pays. */
    Spinner resultSpinner();
}

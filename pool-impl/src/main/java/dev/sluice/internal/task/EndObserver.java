package dev.sluice.internal.task;

import dev.sluice.api.Ending;
import org.jspecify.annotations.Nullable;

/** Hears the end of a future's run, before anybody can read the result. */
public interface EndObserver {

    void afterBody(Object work, @Nullable Throwable failure);

    void recordEnding(Ending ending);

    /** Says, after {@link #recordEnding}, that users' code is about to run on this thread. */
    void beforeCallbacks();
}

package dev.sluice.internal.task;

import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** What {@code shutdownNow} returns for a task whose own future it has cancelled. Nobody waits on this one. */
public final class HandedBackTask<T extends @Nullable Object> extends FutureTask<T> {

    HandedBackTask(Callable<T> work) {
        super(work);
    }
}

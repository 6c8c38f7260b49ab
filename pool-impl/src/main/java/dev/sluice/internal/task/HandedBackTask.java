package dev.sluice.internal.task;

import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** A fresh future of work whose own future {@code shutdownNow} has cancelled. Nobody is waiting on this one. */
public final class HandedBackTask<T extends @Nullable Object> extends FutureTask<T> {

    HandedBackTask(Callable<T> work) {
        super(work);
    }
}

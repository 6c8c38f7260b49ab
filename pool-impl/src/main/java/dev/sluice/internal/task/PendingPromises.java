package dev.sluice.internal.task;

import org.jspecify.annotations.Nullable;

/** Promises whose tasks have ended, but that could not be completed for want of memory. Adding one allocates nothing. */
public final class PendingPromises {
    private @Nullable PromisedTask<?> first;

    public synchronized void add(PromisedTask<?> task) {
        task.nextPending = first;
        first = task;
    }

    /** Returns false if there is still no memory. */
    public boolean completeAll() {
        for (PromisedTask<?> task = poll(); task != null; task = poll()) {
            if (!task.tryComplete()) {
                add(task);
                return false;
            }
        }
        return true;
    }

    private synchronized @Nullable PromisedTask<?> poll() {
        PromisedTask<?> task = first;
        if (task != null) {
            first = task.nextPending;
            task.nextPending = null;
        }
        return task;
    }
}

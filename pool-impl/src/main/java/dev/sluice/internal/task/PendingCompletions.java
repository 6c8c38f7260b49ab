package dev.sluice.internal.task;

import org.jspecify.annotations.Nullable;

/** Ended tasks whose {@code CompletableFuture} there was no memory to complete. Adding one allocates nothing. */
public final class PendingCompletions {
    private @Nullable CompletableTask<?> first;

    public synchronized void add(CompletableTask<?> task) {
        task.nextPending = first;
        first = task;
    }

    public synchronized boolean isEmpty() {
        return first == null;
    }

    public synchronized @Nullable CompletableTask<?> poll() {
        CompletableTask<?> task = first;
        if (task != null) {
            first = task.nextPending;
            task.nextPending = null;
        }
        return task;
    }
}

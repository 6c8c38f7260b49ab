package dev.sluice.api;

/**
 * Wraps every task of a pool, most often to carry context from the submitting thread to the one that runs it.
 *
 * <p>The wrapper may run on the submitting thread, under {@link RejectHandler#callerRuns()}, so it should restore the
 * context that it found, not clear it. It sees what the task throws but cannot hide it. If it throws, or returns
 * without having run the task, the task has failed.
 *
 * <p>A {@code CompletableFuture} of the pool's completes inside the wrapper, so its dependent stages have the context too.
 */
@FunctionalInterface
public interface TaskDecorator {

    /** Called on the submitting thread. Returns what to run in place of {@code task}. */
    Runnable decorate(Runnable task);
}

package dev.sluice.internal.pool;

import org.jspecify.annotations.Nullable;

/** The calls that a subclass of {@code ThreadPoolExecutor} expects. */
public interface Hooks {

    Hooks NONE = new Hooks() {};

    default void beforeExecute(Thread thread, Runnable task) {}

    default void afterExecute(Runnable task, @Nullable Throwable thrown) {}

    default void terminated() {}
}

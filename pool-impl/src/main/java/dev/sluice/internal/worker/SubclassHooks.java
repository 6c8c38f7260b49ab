package dev.sluice.internal.worker;

import org.jspecify.annotations.Nullable;

/** The protected methods that a subclass of {@code ThreadPoolExecutor} expects to be called. */
public interface SubclassHooks {

    SubclassHooks NONE = new SubclassHooks() {};

    default void beforeExecute(Thread thread, Runnable task) {}

    default void afterExecute(Runnable task, @Nullable Throwable thrown) {}

    default void terminated() {}
}

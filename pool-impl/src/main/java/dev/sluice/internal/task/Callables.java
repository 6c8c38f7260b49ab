package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.TaskGroup;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Adapts each kind of task to a {@code Callable} from which the original can be had back. */
public final class Callables {

    private Callables() {}

    public static <T extends @Nullable Object> Callable<T> of(Runnable task, T result) {
        return new OfRunnable<>(requireNonNull(task, "task"), result);
    }

    public static <T extends @Nullable Object> Callable<T> of(Supplier<T> task) {
        return new OfSupplier<>(requireNonNull(task, "task"));
    }

    public static Callable<@Nullable Void> ofGroupTask(TaskGroup.Task task) {
        return new OfGroupTask(task);
    }

    /** The task itself, if {@code work} only adapts one that has no result; else {@code work}. */
    static Object strip(Callable<?> work) {
        if (work instanceof OfRunnable<?> adapter && adapter.result == null) {
            return adapter.wrapped;
        }
        return work instanceof OfGroupTask adapter ? adapter.wrapped : work;
    }

    /** Undoes {@link #strip}. A task of both kinds has one {@code run} method, so either will do for it. */
    static Callable<?> restore(Object task) {
        return task instanceof Runnable plain
                ? Callables.<@Nullable Void>of(plain, null)
                : ofGroupTask((TaskGroup.Task) task);
    }

    static void runStripped(Object task) throws Exception {
        if (task instanceof Runnable plain) {
            plain.run();
        } else {
            ((TaskGroup.Task) task).run();
        }
    }

    private record OfGroupTask(TaskGroup.Task wrapped) implements Callable<@Nullable Void>, Wrapper {
        @Override
        public @Nullable Void call() throws Exception {
            wrapped.run();
            return null;
        }
    }

    private record OfRunnable<T extends @Nullable Object>(Runnable wrapped, T result) implements Callable<T>, Wrapper {
        @Override
        public T call() {
            wrapped.run();
            return result;
        }
    }

    private record OfSupplier<T extends @Nullable Object>(Supplier<T> wrapped) implements Callable<T>, Wrapper {
        @Override
        public T call() {
            return wrapped.get();
        }
    }
}

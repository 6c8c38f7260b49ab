package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.TaskGroup;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Adapts each kind of task to a {@code Callable} from which the original can be had back. */
public final class Work {

    private Work() {}

    public static <T extends @Nullable Object> Callable<T> of(Runnable task, T result) {
        return new OfRunnable<>(requireNonNull(task, "task"), result);
    }

    public static <T extends @Nullable Object> Callable<T> of(Supplier<T> task) {
        return new OfSupplier<>(requireNonNull(task, "task"));
    }

    public static Callable<Boolean> ofGroupTask(TaskGroup.Task task) {
        return new OfGroupTask(task);
    }

    /** The {@code Runnable} itself, if {@code work} only adapts one that has no result; else {@code work}. */
    static Object strip(Callable<?> work) {
        return work instanceof OfRunnable<?> adapter && adapter.result == null ? adapter.wrapped : work;
    }

    private record OfGroupTask(TaskGroup.Task wrapped) implements Callable<Boolean>, Wrapper {
        @Override
        public Boolean call() throws Exception {
            wrapped.run();
            return true;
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

package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.TaskGroup;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Adapts each kind of task to a {@code Callable} that can be {@linkplain Wrapper#unwrap unwrapped}. */
public final class Callables {

    private Callables() {}

    public static <T extends @Nullable Object> Callable<T> of(Runnable task, T result) {
        return new OfAction<>(requireNonNull(task, "task"), result);
    }

    public static <T extends @Nullable Object> Callable<T> of(Supplier<T> task) {
        return new OfSupplier<>(requireNonNull(task, "task"));
    }

    public static Callable<@Nullable Void> ofGroupTask(TaskGroup.Task task) {
        return new OfAction<@Nullable Void>(task, null);
    }

    /** The task itself, if {@code work} only adapts one that has no result; else {@code work}. */
    static Object strip(Callable<?> work) {
        return work instanceof OfAction<?> adapter && adapter.result == null ? adapter.wrapped : work;
    }

    /** Undoes {@link #strip}. */
    static Callable<?> adapt(Object action) {
        return new OfAction<@Nullable Void>(action, null);
    }

    /** Runs a {@code Runnable} or a group's task. An object that is both has only one {@code run} method. */
    static void run(Object action) throws Exception {
        if (action instanceof Runnable plain) {
            plain.run();
        } else {
            ((TaskGroup.Task) action).run();
        }
    }

    private record OfAction<T extends @Nullable Object>(Object wrapped, T result) implements Callable<T>, Wrapper {
        @Override
        public T call() throws Exception {
            run(wrapped);
            return result;
        }
    }

    @SuppressWarnings("FieldCanBeFinal") // See AbstractWaitableFuture.owner.
    private static final class OfSupplier<T extends @Nullable Object> implements Callable<T>, Wrapper {
        private Supplier<T> wrapped;

        OfSupplier(Supplier<T> wrapped) {
            this.wrapped = wrapped;
        }

        @Override
        public Supplier<T> wrapped() {
            return wrapped;
        }

        @Override
        public T call() {
            return wrapped.get();
        }
    }
}

package dev.sluice.api;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A task with a label, which dumps and reports show in place of its class. Implement this on a task, or wrap one.
 *
 * <pre>{@code pool.submit(Labelled.callable("invoice " + customer, () -> render(customer)));}</pre>
 */
public interface Labelled {

    /** Called from any thread, while the task waits or runs. Tasks with equal labels are counted together. */
    String label();

    /** {@code task}, with a label. */
    static Runnable runnable(String label, Runnable task) {
        record WithLabel(String label, Runnable task) implements Runnable, Labelled {
            @Override
            public void run() {
                task.run();
            }
        }
        return new WithLabel(requireNonNull(label, "label"), requireNonNull(task, "task"));
    }

    /** {@code task}, with a label. */
    static <T extends @Nullable Object> Callable<T> callable(String label, Callable<T> task) {
        record WithLabel<V extends @Nullable Object>(String label, Callable<V> task) implements Callable<V>, Labelled {
            @Override
            public V call() throws Exception {
                return task.call();
            }
        }
        return new WithLabel<>(requireNonNull(label, "label"), requireNonNull(task, "task"));
    }

    /** {@code task}, with a label. */
    static <T extends @Nullable Object> Supplier<T> supplier(String label, Supplier<T> task) {
        record WithLabel<V extends @Nullable Object>(String label, Supplier<V> task) implements Supplier<V>, Labelled {
            @Override
            public V get() {
                return task.get();
            }
        }
        return new WithLabel<>(requireNonNull(label, "label"), requireNonNull(task, "task"));
    }
}

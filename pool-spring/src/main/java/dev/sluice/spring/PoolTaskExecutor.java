package dev.sluice.spring;

import dev.sluice.api.Labelled;
import dev.sluice.api.Lane;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.core.task.support.TaskExecutorAdapter;

/**
 * A pool, or a lane on one, as Spring's {@code AsyncTaskExecutor}. Unlike those of Spring's own adapter, its {@code
 * CompletableFuture}s are {@linkplain Lane#supplyAsync tied to their tasks}, so they end even if the task never runs.
 *
 * <p>Give decorators to the pool: {@code submitCompletable} does not use one that is set here.
 */
public final class PoolTaskExecutor extends TaskExecutorAdapter {

    private final Lane lane;

    /** Runs tasks on {@code lane}, which it never shuts down. */
    public PoolTaskExecutor(Lane lane) {
        super(lane);
        this.lane = lane;
    }

    @Override
    @SuppressWarnings("NullAway") // Spring leaves out the @Nullable that a Void needs.
    public CompletableFuture<Void> submitCompletable(Runnable task) {
        try {
            return lane.runAsync(task);
        } catch (RejectedExecutionException e) {
            throw rejected(e);
        }
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submitCompletable(Callable<T> task) {
        try {
            return lane.supplyAsync(new Call<>(task));
        } catch (RejectedExecutionException e) {
            throw rejected(e);
        }
    }

    private static TaskRejectedException rejected(RejectedExecutionException cause) {
        return new TaskRejectedException(String.valueOf(cause.getMessage()), cause);
    }

    private record Call<T extends @Nullable Object>(Callable<T> task) implements Supplier<T>, Labelled {

        @Override
        public T get() {
            try {
                return task.call();
            } catch (RuntimeException e) {
                throw e;
            } catch (Exception e) {
                throw new CompletionException(e);
            }
        }

        @Override
        public String label() {
            Class<?> type = task.getClass(); // A lambda's own name differs from run to run.
            return task instanceof Labelled labelled
                    ? labelled.label()
                    : type.isHidden() ? "a lambda in " + type.getNestHost().getName() : type.getName();
        }
    }
}

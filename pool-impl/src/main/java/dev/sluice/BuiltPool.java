package dev.sluice;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.internal.pool.Blueprint;
import dev.sluice.internal.pool.Manager;
import dev.sluice.internal.task.Invocations;
import dev.sluice.internal.task.PromisedTask;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.task.Work;
import dev.sluice.internal.wait.Platform;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link Pool} face of a manager: Sluice's own futures, on top of all that the JDK face has. */
final class BuiltPool extends SluiceExecutor implements Pool {

    BuiltPool(Blueprint blueprint) {
        super(blueprint);
        manager.serveQueue();
    }

    /** A second face on the manager of a {@code SluiceExecutor}. */
    BuiltPool(Manager manager) {
        super(manager);
    }

    @Override
    public Pool asPool() {
        return this;
    }

    @Override
    public String name() {
        return manager.name();
    }

    @Override
    public PoolState state() {
        return manager.state();
    }

    @Override
    public PoolConfig config() {
        return manager.config();
    }

    @Override
    public void reconfigure(Consumer<PoolConfig.Builder> change) {
        manager.reconfigure(current -> {
            PoolConfig.Builder settings = current.toBuilder();
            change.accept(settings);
            return manager.followsJdkRules() ? settings.build() : Rules.checkStrictly(settings.build());
        });
    }

    @Override
    public PoolStats stats() {
        return manager.stats();
    }

    @Override
    public void addListener(PoolListener listener) {
        manager.addListener(requireNonNull(listener, "listener"));
    }

    @Override
    public void removeListener(PoolListener listener) {
        manager.removeListener(listener);
    }

    @Override
    public boolean tryExecute(Runnable task) {
        return manager.intake().tryExecute(task);
    }

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submit(Callable<T> task) {
        return launch(newFuture(task));
    }

    @Override
    public ListenableFuture<?> submit(Runnable task) {
        return this.<@Nullable Void>submit(task, null);
    }

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submit(Runnable task, T result) {
        return submit(Work.of(task, result));
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> supplyAsync(Supplier<T> task) {
        return promise(Work.of(task));
    }

    @Override
    public CompletableFuture<@Nullable Void> runAsync(Runnable task) {
        return this.<@Nullable Void>promise(Work.<@Nullable Void>of(task, null));
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
            throws InterruptedException {
        return invokeAll(tasks, Platform.FOREVER, TimeUnit.NANOSECONDS);
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit) throws InterruptedException {
        return new Invocations(this, manager.platform()).all(tasks, this::newFuture, unit.toNanos(timeout));
    }

    @Override
    public boolean awaitIdle(long timeout, TimeUnit unit) throws InterruptedException {
        return manager.awaitIdle(unit.toNanos(timeout));
    }

    @Override
    <T extends @Nullable Object> RunnableFuture<T> newCandidate(Callable<T> task) {
        return newFuture(task);
    }

    private <T extends @Nullable Object> CompletableFuture<T> promise(Callable<T> work) {
        PromisedTask<T> task = manager.intake().newFuture(work, PromisedTask<T>::new);
        return launch(task).promise();
    }

    private <T extends @Nullable Object> TaskFuture<T> newFuture(Callable<T> work) {
        return manager.intake().newFuture(work, TaskFuture<T>::new);
    }

    private <F extends TaskFuture<?>> F launch(F future) {
        if (!future.isDone()) { // It is, if its decorator threw.
            execute(future);
        }
        return future;
    }
}

package dev.sluice;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.Lane;
import dev.sluice.api.PoolState;
import dev.sluice.internal.layer.Line;
import dev.sluice.internal.pool.Intake;
import dev.sluice.internal.task.Invocations;
import dev.sluice.internal.task.Work;
import dev.sluice.internal.wait.Platform;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The {@link Lane} face of a line. */
class LaneFace extends BranchFace implements Front {

    private final Line line;
    private final Intake intake;

    LaneFace(Line line) {
        super(line);
        this.line = line;
        intake = new Intake(line);
    }

    @Override
    public Intake intake() {
        return intake;
    }

    @Override
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        line.removeIf(filter, ender);
    }

    @Override
    public void execute(Runnable task) {
        intake.execute(task);
    }

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submit(Callable<T> task) {
        return intake.submit(task, Deadlines.none());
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
    public <T extends @Nullable Object> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
            throws InterruptedException {
        return invokeAll(tasks, Platform.FOREVER, NANOSECONDS);
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit) throws InterruptedException {
        return invocations().all(tasks, intake::newFuture, unit.toNanos(timeout));
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
            throws InterruptedException, ExecutionException {
        return invocations().any(tasks, intake::newFuture);
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return invocations().any(tasks, intake::newFuture, unit.toNanos(timeout));
    }

    private Invocations invocations() {
        return new Invocations(this, intake.venue().platform());
    }

    @Override
    public boolean isShutdown() {
        return state() != PoolState.RUNNING;
    }

    @Override
    public boolean isTerminated() {
        return line.isTerminated();
    }
}

package dev.sluice;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.Lane;
import dev.sluice.api.PoolState;
import dev.sluice.internal.lane.FifoLane;
import dev.sluice.internal.submit.Submitter;
import dev.sluice.internal.task.Callables;
import dev.sluice.internal.task.Invocations;
import dev.sluice.internal.util.Platform;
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
class LaneImpl extends BranchFace implements LaneMethods {

    private final FifoLane lane;
    private final Submitter submitter;

    LaneImpl(FifoLane lane) {
        super(lane);
        this.lane = lane;
        submitter = lane.submitterFor(lane);
    }

    @Override
    public Submitter submitter() {
        return submitter;
    }

    @Override
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        lane.removeIf(filter, ender);
    }

    @Override
    public void execute(Runnable task) {
        submitter.execute(task);
    }

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submit(Callable<T> task) {
        return submitter.submit(task, Deadlines.none());
    }

    @Override
    public ListenableFuture<?> submit(Runnable task) {
        return this.<@Nullable Void>submit(task, null);
    }

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submit(Runnable task, T result) {
        return submit(Callables.of(task, result));
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
            throws InterruptedException {
        return invokeAll(tasks, Platform.FOREVER, NANOSECONDS);
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit) throws InterruptedException {
        return invocations().all(tasks, submitter::newFuture, unit.toNanos(timeout));
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
            throws InterruptedException, ExecutionException {
        return invocations().any(tasks, submitter::newFuture);
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return invocations().any(tasks, submitter::newFuture, unit.toNanos(timeout));
    }

    private Invocations invocations() {
        return new Invocations(this, submitter.target().platform());
    }

    @Override
    public boolean isShutdown() {
        return state() != PoolState.RUNNING;
    }

    @Override
    public boolean isTerminated() {
        return lane.isTerminated();
    }
}

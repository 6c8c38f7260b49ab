package dev.sluice.internal.pool;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.ForwardingExecutorService;
import com.google.common.util.concurrent.Futures;
import dev.sluice.api.Ending;
import dev.sluice.api.RejectReason;
import dev.sluice.api.TaskDecorator;
import dev.sluice.internal.task.DecoratedRunnable;
import dev.sluice.internal.task.DecoratedWork;
import dev.sluice.internal.task.FutureHost;
import dev.sluice.internal.task.TaskFuture;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The way in for every task: decorates it, asks {@link Admission}, and calls the reject handler if need be. */
public final class Intake {

    private static final Future<?> ACCEPTED = Futures.immediateVoidFuture();

    private final Manager manager;
    private final Admission admission;
    private final @Nullable TaskDecorator decorator;

    /**
     * Tracing agents carry their context only into executors whose class they know by name. They know this wrapper of
     * the JDK's, so every task passes through it, and traces need no setting.
     */
    private final ExecutorService traced = Executors.unconfigurableExecutorService(new Door());

    Intake(Manager manager, @Nullable TaskDecorator decorator) {
        this.manager = manager;
        this.admission = manager.admission();
        this.decorator = decorator;
    }

    public void execute(Runnable task) {
        traced.execute(requireNonNull(task, "task"));
    }

    public boolean tryExecute(Runnable task) {
        requireNonNull(task, "task");
        Verdict known = admission.knownRefusal();
        if (known != null) {
            countDecline(task, known);
            return false;
        }
        Future<?> answer = traced.submit(task);
        if (answer != ACCEPTED) {
            answer.cancel(false); // Makes an agent forget the context that it has put on the task.
        }
        return answer == ACCEPTED;
    }

    /** Makes the future of {@code work}. If the decorator throws, that future has failed already. */
    public <T extends @Nullable Object, F extends TaskFuture<T>> F newFuture(
            Callable<T> work, BiFunction<Callable<T>, FutureHost, F> constructor) {
        requireNonNull(work, "task");
        if (decorator == null) {
            return constructor.apply(work, manager);
        }
        try {
            return constructor.apply(new DecoratedWork<>(work, decorator), manager);
        } catch (RuntimeException | Error thrown) {
            F future = constructor.apply(work, manager);
            countFailure(work, thrown);
            future.fail(thrown);
            return future;
        }
    }

    private Runnable decorate(Runnable task) {
        if (decorator == null || task instanceof TaskFuture<?>) { // Its work was decorated when it was made.
            return task;
        }
        try {
            return new DecoratedRunnable(task, decorator);
        } catch (RuntimeException | Error thrown) {
            countFailure(task, thrown);
            throw thrown;
        }
    }

    private void countDecline(Runnable task, Verdict verdict) {
        RejectReason reason = requireNonNull(verdict.reason());
        manager.ledger().countRefusal(reason);
        manager.ledger().count(Ending.REJECTED);
        manager.listeners().taskRejected(task, reason);
    }

    private void countFailure(Object task, Throwable thrown) {
        manager.listeners().taskFailed(task, thrown);
        manager.ledger().count(Ending.FAILED);
    }

    private final class Door extends ForwardingExecutorService {

        @Override
        public void execute(Runnable submitted) {
            Runnable task = decorate(submitted);
            Verdict verdict = admission.admitNew(task);
            if (verdict.reason() != null) {
                new Refusal(manager, task, verdict).handle();
            }
        }

        /** This is {@code tryExecute}, under the one name that agents know and that has a result. */
        @Override
        public Future<?> submit(Runnable submitted) {
            Verdict verdict = admission.admitNew(decorate(submitted));
            if (verdict.reason() == null) {
                return ACCEPTED;
            }
            countDecline(submitted, verdict);
            return new FutureTask<>(submitted, true);
        }

        @Override
        protected ExecutorService delegate() {
            throw new UnsupportedOperationException("only execute and submit(Runnable) lead through here");
        }
    }
}

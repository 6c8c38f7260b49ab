package dev.sluice.internal.pool;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.ForwardingExecutorService;
import com.google.common.util.concurrent.Futures;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.RejectReason;
import dev.sluice.api.TaskDecorator;
import dev.sluice.internal.task.DecoratedRunnable;
import dev.sluice.internal.task.DecoratedWork;
import dev.sluice.internal.task.FutureHost;
import dev.sluice.internal.task.LimitedWork;
import dev.sluice.internal.task.PromisedTask;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.task.Work;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The way in for every task: decorates and limits it, asks its {@link Venue}, and calls the reject handler if need be. */
public final class Intake {

    private static final Future<?> ACCEPTED = Futures.immediateVoidFuture();

    private final Venue venue;
    private final Desk desk;
    private final @Nullable TaskDecorator decorator;

    /**
     * Tracing agents carry their context only into executors whose class they know by name. They know this wrapper of
     * the JDK's, so every task passes through it, and traces need no setting.
     */
    private final ExecutorService traced = Executors.unconfigurableExecutorService(new Door());

    public Intake(Venue venue) {
        this.venue = venue;
        desk = venue.desk();
        decorator = desk.manager().decorator();
    }

    public Venue venue() {
        return venue;
    }

    public void execute(Runnable task) {
        traced.execute(requireNonNull(task, "task"));
    }

    public boolean tryExecute(Runnable task) {
        requireNonNull(task, "task");
        Verdict known = venue.knownRefusal(); // Here too, which spares an overloaded pool the decorator and the agent.
        if (known != null) {
            desk.decline(task, requireNonNull(known.reason()));
            return false;
        }
        Future<?> answer = traced.submit(task);
        if (answer != ACCEPTED) {
            answer.cancel(false); // Makes an agent forget the context that it has put on the task.
        }
        return answer == ACCEPTED;
    }

    public <T extends @Nullable Object> TaskFuture<T> submit(Callable<T> work, Deadlines deadlines) {
        return launch(newFuture(work, deadlines, TaskFuture<T>::new));
    }

    public <T extends @Nullable Object> CompletableFuture<T> promise(Callable<T> work, Deadlines deadlines) {
        PromisedTask<T> task = newFuture(work, deadlines, PromisedTask<T>::new);
        return launch(task).promise();
    }

    public <T extends @Nullable Object> TaskFuture<T> newFuture(Callable<T> work) {
        return newFuture(work, Deadlines.none(), TaskFuture<T>::new);
    }

    /** Makes the future of {@code work}. If the decorator throws, that future has failed already. */
    public <T extends @Nullable Object, F extends TaskFuture<T>> F newFuture(
            Callable<T> work, Deadlines own, BiFunction<Callable<T>, FutureHost, F> constructor) {
        requireNonNull(work, "task");
        Callable<T> decorated;
        try {
            decorated = decorated(work);
        } catch (RuntimeException | Error thrown) {
            F future = constructor.apply(work, venue);
            countFailure(work, thrown);
            future.fail(thrown);
            return future;
        }
        return limited(decorated, own.orElse(venue.deadlines()), constructor);
    }

    /** Submits a future from {@link #newFuture}. */
    public <F extends TaskFuture<?>> F launch(F future) {
        if (!future.isDone()) { // It is, if its decorator threw.
            execute(future);
        }
        return future;
    }

    private <T extends @Nullable Object> Callable<T> decorated(Callable<T> work) {
        return decorator == null ? work : new DecoratedWork<>(work, decorator);
    }

    /** What to queue for {@code task}. A future's work was decorated and limited when it was made. */
    private Runnable prepare(Runnable task) {
        Deadlines deadlines = venue.deadlines();
        boolean limited = !deadlines.isNone() && deadlines.run().isPresent();
        if ((decorator == null && !limited) || task instanceof TaskFuture<?>) {
            return task;
        }
        try {
            Callable<@Nullable Void> work = this.<@Nullable Void>decorated(Work.<@Nullable Void>of(task, null));
            return new DecoratedRunnable(
                    task, limited ? () -> runWithin(deadlines.run().orElseThrow(), work) : work);
        } catch (RuntimeException | Error thrown) {
            countFailure(task, thrown);
            throw thrown;
        }
    }

    /** A future of work that is decorated already, and that is to be run without being queued. */
    public <T extends @Nullable Object> TaskFuture<T> limited(Callable<T> work, Deadlines deadlines) {
        return limited(work, deadlines, TaskFuture<T>::new);
    }

    private <T extends @Nullable Object, F extends TaskFuture<T>> F limited(
            Callable<T> work, Deadlines deadlines, BiFunction<Callable<T>, FutureHost, F> constructor) {
        return deadlines.isNone()
                ? constructor.apply(work, venue)
                : LimitedWork.futureOf(
                        work,
                        deadlines,
                        desk.name(),
                        desk.manager().clocks().forDeadlines(),
                        limited -> constructor.apply(limited, venue));
    }

    /** Runs the work of a plain task, and throws what ended it. */
    private <T extends @Nullable Object> T runWithin(Duration limit, Callable<T> work) throws Exception {
        TaskFuture<T> run = limited(work, Deadlines.running(limit));
        run.run();
        try {
            return Futures.getDone(run);
        } catch (ExecutionException e) {
            throw DecoratedWork.rethrown(requireNonNull(e.getCause()));
        }
    }

    private void countFailure(Object task, Throwable thrown) {
        desk.listeners().taskFailed(task, thrown);
        desk.count(Ending.FAILED);
    }

    /** A queue that throws, as one does that cannot order the task, has rejected it. */
    private Verdict admit(Runnable task) {
        try {
            return venue.admitNew(task);
        } catch (RuntimeException refused) {
            desk.count(Ending.REJECTED);
            throw refused;
        }
    }

    private final class Door extends ForwardingExecutorService {

        @Override
        public void execute(Runnable submitted) {
            Runnable task = prepare(submitted);
            Verdict verdict = admit(task);
            if (verdict.reason() != null) {
                new Refusal(venue, task, verdict).handle();
            }
            if (task instanceof TaskFuture<?> future) {
                future.accepted();
            }
        }

        /** This is {@code tryExecute}, under the one name that agents know and that has a result. */
        @Override
        public Future<?> submit(Runnable submitted) {
            RejectReason reason = admit(prepare(submitted)).reason();
            if (reason == null) {
                return ACCEPTED;
            }
            desk.decline(submitted, reason);
            return new FutureTask<>(submitted, true);
        }

        @Override
        protected ExecutorService delegate() {
            throw new UnsupportedOperationException("only execute and submit(Runnable) lead through here");
        }
    }
}

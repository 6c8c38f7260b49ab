package dev.sluice.internal.pool;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Futures;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.TaskDecorator;
import dev.sluice.internal.task.DecoratedRunnable;
import dev.sluice.internal.task.DecoratedWork;
import dev.sluice.internal.task.FutureHost;
import dev.sluice.internal.task.LimitedWork;
import dev.sluice.internal.task.PromisedTask;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.task.Work;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The way in for every task: makes its future, decorates and limits it, and passes it through the {@link Door}. */
public final class Intake {

    private final Venue venue;
    private final ExecutorService traced;

    public Intake(Venue venue) {
        this.venue = venue;
        traced = Door.traced(venue);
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
            venue.desk().decline(task, requireNonNull(known.reason()));
            return false;
        }
        Future<?> answer = traced.submit(task);
        if (answer != Door.ACCEPTED) {
            answer.cancel(false); // Makes an agent forget the context that it has put on the task.
        }
        return answer == Door.ACCEPTED;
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
        TaskDecorator decorator = venue.desk().manager().decorator();
        return decorator == null ? work : new DecoratedWork<>(work, decorator);
    }

    /** What to queue for a plain task, which has to be decorated or limited. */
    Runnable wrap(Runnable task) {
        Optional<Duration> limit = venue.deadlines().run();

        try {
            Callable<@Nullable Void> work = this.<@Nullable Void>decorated(Work.<@Nullable Void>of(task, null));
            return new DecoratedRunnable(task, limit.isEmpty() ? work : () -> runWithin(limit.orElseThrow(), work));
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
                        venue.desk().name(),
                        venue.desk().manager().clocks().forDeadlines(),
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
        venue.desk().listeners().taskFailed(task, thrown);
        venue.desk().count(Ending.FAILED);
    }
}

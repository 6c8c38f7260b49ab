package dev.sluice.internal.pool;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Futures;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.TaskDecorator;
import dev.sluice.internal.task.Agents;
import dev.sluice.internal.task.DecoratedRunnable;
import dev.sluice.internal.task.DecoratedWork;
import dev.sluice.internal.task.LimitedWork;
import dev.sluice.internal.task.PromisedTask;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.task.Work;
import dev.sluice.internal.wait.Headroom;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** The way in for every task: makes its future, decorates and limits it, and passes it through the {@link Door}. */
public final class Intake {

    /** Work whose decorator threw. */
    private record Undecorated<T extends @Nullable Object>(Callable<T> work, Throwable thrown) implements Callable<T> {
        @Override
        public T call() throws Exception {
            throw DecoratedWork.rethrown(thrown);
        }
    }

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
        traced.execute(preparePlain(requireNonNull(task, "task")));
    }

    public boolean tryExecute(Runnable task) {
        requireNonNull(task, "task");
        Verdict known = venue.knownRefusal(); // Here too, which spares an overloaded pool the decorator and the agent.
        if (known != null) {
            venue.desk().decline(task, requireNonNull(known.reason()));
            return false;
        }
        Future<?> answer = traced.submit(preparePlain(task));
        if (answer != Door.ACCEPTED) {
            answer.cancel(false); // Makes an agent forget the context that it has put on the task.
        }
        return answer == Door.ACCEPTED;
    }

    public <T extends @Nullable Object> TaskFuture<T> submit(Callable<T> work, Deadlines deadlines) {
        return launch(new TaskFuture<T>(prepare(work, deadlines), venue));
    }

    public <T extends @Nullable Object> CompletableFuture<T> promise(Callable<T> work, Deadlines deadlines) {
        return launch(new PromisedTask<T>(prepare(work, deadlines), venue)).promise();
    }

    /** A future that its caller will execute. If the decorator throws, it has failed already. */
    public <T extends @Nullable Object> TaskFuture<T> newFuture(Callable<T> work) {
        TaskFuture<T> future = new TaskFuture<T>(prepare(work, Deadlines.none()), venue);
        failIfUndecorated(future);
        return future;
    }

    /** What a future for {@link #launch} is to call: {@code work}, decorated and limited. */
    public <T extends @Nullable Object> Callable<T> prepare(Callable<T> work, Deadlines own) {
        Callable<T> decorated = prepareUnlimited(work);
        return decorated instanceof Undecorated<T> ? decorated : limited(decorated, own.orElse(venue.deadlines()));
    }

    /** Like {@link #prepare}, for work that is {@linkplain #limited limited} anew each time that it runs. */
    public <T extends @Nullable Object> Callable<T> prepareUnlimited(Callable<T> work) {
        requireNonNull(work, "task");
        TaskDecorator decorator = Agents.around(decorator());
        if (decorator == null) {
            return work;
        }
        Headroom.check();
        try {
            return new DecoratedWork<>(work, decorator);
        } catch (RuntimeException | Error thrown) {
            return new Undecorated<>(work, thrown);
        }
    }

    /** Submits a future of prepared work, or fails it if its decorator threw. */
    public <F extends TaskFuture<?>> F launch(F future) {
        if (!failIfUndecorated(future)) {
            execute(future);
        }
        return future;
    }

    private boolean failIfUndecorated(TaskFuture<?> future) {
        if (!(future.wrapped() instanceof Undecorated<?> failed)) {
            return false;
        }
        countFailure(failed.work, failed.thrown);
        venue.desk().logUnobserved(future, failed.thrown);
        future.fail(failed.thrown);
        return true;
    }

    private @Nullable TaskDecorator decorator() {
        return venue.desk().manager().decorator();
    }

    private <T extends @Nullable Object> Callable<T> decorated(Callable<T> work) {
        TaskDecorator decorator = decorator();
        return decorator == null ? work : new DecoratedWork<>(work, decorator);
    }

    /** Done before the door, so that a decorator too runs in the submitter's span. A future's work is prepared already. */
    private Runnable preparePlain(Runnable task) {
        return !venue.desk().wrapsPlainTasks() || task instanceof TaskFuture<?> ? task : wrap(task);
    }

    /** What to queue for a plain task, which has to be decorated or limited. */
    private Runnable wrap(Runnable task) {
        Headroom.check();
        Optional<Duration> limit = venue.deadlines().run();
        try {
            Callable<@Nullable Void> work = this.<@Nullable Void>decorated(Work.<@Nullable Void>of(task, null));
            return new DecoratedRunnable(task, limit.isEmpty() ? work : () -> runWithin(limit.orElseThrow(), work));
        } catch (RuntimeException | Error thrown) {
            countFailure(task, thrown);
            throw thrown;
        }
    }

    /** Puts {@code deadlines} on work that is decorated already. The result serves one future. */
    public <T extends @Nullable Object> Callable<T> limited(Callable<T> work, Deadlines deadlines) {
        if (deadlines.isNone()) {
            return work;
        }
        Headroom.check();
        Desk desk = venue.desk();
        return new LimitedWork<>(
                work, deadlines, desk.name(), desk.manager().clocks().forDeadlines());
    }

    /** Runs the work of a plain task, and throws what ended it. */
    private <T extends @Nullable Object> T runWithin(Duration limit, Callable<T> work) throws Exception {
        TaskFuture<T> run = new TaskFuture<T>(limited(work, Deadlines.running(limit)), venue);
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

package dev.sluice.internal.submit;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Futures;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.TaskDecorator;
import dev.sluice.internal.agent.Agents;
import dev.sluice.internal.executor.SubmitTarget;
import dev.sluice.internal.task.Callables;
import dev.sluice.internal.task.CompletableTask;
import dev.sluice.internal.task.ComposedTask;
import dev.sluice.internal.task.DeadlineCallable;
import dev.sluice.internal.task.DecoratedCallable;
import dev.sluice.internal.task.DecoratedRunnable;
import dev.sluice.internal.task.RunObserver;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.util.StackSpace;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The start of every task's way: makes its future, applies the decorator and deadlines, and has it admitted. */
public final class Submitter {

    /** Stands in for work whose decorator threw, so that its future can be made and then failed. */
    private record Undecorated<T extends @Nullable Object>(Callable<T> work, Throwable thrown) implements Callable<T> {
        @Override
        public T call() throws Exception {
            throw DecoratedCallable.rethrown(thrown);
        }
    }

    private final SubmitTarget target;
    private final SubmitRules rules;
    private final ExecutorService bridge;

    public Submitter(SubmitTarget target, SubmitRules rules) {
        this.target = target;
        this.rules = rules;
        bridge = TracingAgentBridge.to(target, rules);
    }

    public SubmitTarget target() {
        return target;
    }

    // Plain tasks.

    /** The bridge calls {@link SubmitTarget#admitNew}, and then the reject handler if need be. */
    public void execute(Runnable task) {
        bridge.execute(preparePlain(requireNonNull(task, "task")));
    }

    public boolean tryExecute(Runnable task) {
        Future<?> answer = bridge.submit(preparePlain(requireNonNull(task, "task")));
        if (answer != TracingAgentBridge.ACCEPTED) {
            answer.cancel(false); // This makes an agent forget the context that it has put on the task.
        }
        return answer == TracingAgentBridge.ACCEPTED;
    }

    /** This comes before the bridge, so that a decorator too runs in the submitter's span. */
    private Runnable preparePlain(Runnable task) {
        Deadlines deadlines = target.context().config().deadlines();
        boolean needsWrapper = rules.decorator() != null
                || (!deadlines.isNone() && deadlines.run().isPresent());
        return !needsWrapper || task instanceof TaskFuture<?>
                ? task
                : wrap(task); // A future's work is prepared already.
    }

    private Runnable wrap(Runnable task) {
        StackSpace.check();
        Optional<Duration> limit = target.deadlines().run();
        try {
            TaskDecorator decorator = rules.decorator();
            Callable<@Nullable Void> plain = Callables.<@Nullable Void>of(task, null);
            Callable<@Nullable Void> work =
                    decorator == null ? plain : new DecoratedCallable<@Nullable Void>(plain, decorator);
            return new DecoratedRunnable(
                    task,
                    work,
                    limit.isEmpty()
                            ? null
                            : (Callable<@Nullable Void> body, @Nullable RunObserver worker) ->
                                    runWithin(limit.orElseThrow(), body, worker));
        } catch (RuntimeException | Error thrown) {
            recordFailure(task, thrown);
            throw thrown;
        }
    }

    /** Runs a plain task's work in a future, which is what a deadline acts on, and throws what ended it. */
    private void runWithin(Duration limit, Callable<@Nullable Void> work, @Nullable RunObserver worker)
            throws Exception {
        DeadlineCallable<@Nullable Void> limited = limited(work, Deadlines.running(limit));
        limited.useAlarmOf(worker);
        TaskFuture<@Nullable Void> run = new TaskFuture<@Nullable Void>(limited, target);
        run.run();
        try {
            Futures.getDone(run);
        } catch (ExecutionException e) {
            throw DecoratedCallable.rethrown(requireNonNull(e.getCause()));
        }
    }

    // Tasks with futures.

    public <T extends @Nullable Object> TaskFuture<T> submit(Callable<T> work, Deadlines deadlines) {
        return submitPrepared(new TaskFuture<T>(prepare(work, deadlines), target));
    }

    public <T extends @Nullable Object> CompletableFuture<T> submitCompletable(Callable<T> work, Deadlines deadlines) {
        return submitPrepared(new CompletableTask<T>(prepare(work, deadlines), target))
                .completable();
    }

    public <T extends @Nullable Object> CompletableFuture<T> submitComposed(
            Supplier<? extends CompletionStage<T>> work, Deadlines deadlines) {
        return submitPrepared(new ComposedTask<T>(prepare(Callables.of(work), deadlines), target))
                .completable();
    }

    /** A future that its caller will pass to {@link #execute}. If the decorator throws, it has failed already. */
    public <T extends @Nullable Object> TaskFuture<T> newFuture(Callable<T> work) {
        TaskFuture<T> future = new TaskFuture<T>(prepare(work, Deadlines.none()), target);
        failIfUndecorated(future);
        return future;
    }

    /** Submits a future of {@linkplain #prepare prepared} work, or fails it if its decorator threw. */
    public <F extends TaskFuture<?>> F submitPrepared(F future) {
        if (!failIfUndecorated(future)) {
            execute(future);
        }
        return future;
    }

    /** {@code work} with the decorator, and with its {@code own} deadlines or else the target's. */
    public <T extends @Nullable Object> Callable<T> prepare(Callable<T> work, Deadlines own) {
        Callable<T> decorated = decorate(work);
        return decorated instanceof Undecorated<T>
                ? decorated
                : withDeadlines(decorated, own.orElse(target.deadlines()));
    }

    /** The first half of {@link #prepare}, for work that gets new deadlines each time that it runs. */
    public <T extends @Nullable Object> Callable<T> decorate(Callable<T> work) {
        requireNonNull(work, "task");
        TaskDecorator decorator = Agents.around(rules.decorator());
        if (decorator == null) {
            return work;
        }
        StackSpace.check();
        try {
            return new DecoratedCallable<>(work, decorator);
        } catch (RuntimeException | Error thrown) {
            return new Undecorated<>(work, thrown);
        }
    }

    /** The second half of {@link #prepare}. The result serves one future. */
    public <T extends @Nullable Object> Callable<T> withDeadlines(Callable<T> work, Deadlines deadlines) {
        return deadlines.isNone() ? work : limited(work, deadlines);
    }

    private <T extends @Nullable Object> DeadlineCallable<T> limited(Callable<T> work, Deadlines deadlines) {
        StackSpace.check();
        return new DeadlineCallable<>(
                work, deadlines, target.context().name(), rules.deadlineAlarms().get());
    }

    private boolean failIfUndecorated(TaskFuture<?> future) {
        if (!(future.wrapped() instanceof Undecorated<?> failed)) {
            return false;
        }
        recordFailure(failed.work, failed.thrown);
        target.context().logUnobserved(future, failed.thrown);
        future.fail(failed.thrown);
        return true;
    }

    private void recordFailure(Object task, Throwable thrown) {
        target.context().listeners().taskFailed(task, thrown);
        target.context().recordEnding(Ending.FAILED);
    }
}

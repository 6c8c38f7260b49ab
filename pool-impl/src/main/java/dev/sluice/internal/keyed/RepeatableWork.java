package dev.sluice.internal.keyed;

import dev.sluice.internal.submit.Submitter;
import dev.sluice.internal.task.Callables;
import dev.sluice.internal.task.CompletableTask;
import dev.sluice.internal.task.ComposedTask;
import dev.sluice.internal.task.DeadlineCallable;
import dev.sluice.internal.task.TaskFuture;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** What a task of a key that can halt does, kept so that it can be run again. It has its first submitter's decorator. */
record RepeatableWork(Callable<?> work, boolean returnsStage) {

    /** Returns null for a future that has ended already. */
    static @Nullable RepeatableWork of(Runnable task) {
        Callable<?> work =
                task instanceof TaskFuture<?> future ? future.preparedWork() : Callables.<@Nullable Void>of(task, null);
        return work == null ? null : new RepeatableWork(work, task instanceof ComposedTask<?>);
    }

    /** The run limit starts afresh. There is no queue limit, since a retry that expired would let its key go on. */
    @SuppressWarnings("unchecked") // The work of a ComposedTask returns a stage.
    CompletableFuture<?> submitTo(Submitter submitter) {
        Callable<Object> again = submitter.withDeadlines(
                DeadlineCallable.withoutDeadlines((Callable<Object>) work), DeadlineCallable.runLimitOf(work));
        CompletableTask<Object> task = returnsStage
                ? new ComposedTask<Object>((Callable<CompletionStage<Object>>) (Callable<?>) again, submitter.target())
                : new CompletableTask<Object>(again, submitter.target());
        return submitter.submitPrepared(task).completable();
    }
}

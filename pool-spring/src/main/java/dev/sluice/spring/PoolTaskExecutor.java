package dev.sluice.spring;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Lane;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.support.TaskExecutorAdapter;

/**
 * A pool, or a lane on one, as Spring's {@code AsyncTaskExecutor}. Unlike those of Spring's own adapter, its {@code
 * CompletableFuture}s are {@linkplain Lane#supplyAsync tied to their tasks}, so they end even if the task never runs. If
 * one of the pool's decorators throws, the submitter gets the exception.
 *
 * <p>Give decorators to the pool: {@code submitCompletable} does not use one that is set here. This class is not final
 * only so that Spring can make proxies of it.
 */
public class PoolTaskExecutor extends TaskExecutorAdapter {

    /** By name, since the application may have no web stack. */
    private static final String WEB_SUBMITTER = "org.springframework.web.context.request.async.WebAsyncManager";

    private final Lane lane;

    /** Runs tasks on {@code lane}, which it never shuts down. */
    public PoolTaskExecutor(Lane lane) {
        super(lane);
        this.lane = lane;
        Submission.listenTo(lane);
    }

    @Override
    public Future<?> submit(Runnable task) {
        Submission.OfRunnable submission = new Submission.OfRunnable(task, Submission.labelOf(task));
        Future<?> future = submission.<Future<?>>submit(() -> super.submit(submission));
        return task.getClass().getNestHost().getName().equals(WEB_SUBMITTER)
                ? UnrunCallableInterceptor.respondIfNeverRun(task, submission, future)
                : future;
    }

    @Override
    public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
        Submission.OfCallable<T> submission = AsyncInvocation.submissionOf(task);
        Future<T> future = submission.submit(() -> super.submit(submission));
        if (AsyncInvocation.isVoid(task) && future instanceof ListenableFuture<?> unread) {
            submission.logIfNeverRun(unread, lane);
        }
        return future;
    }

    @Override
    @SuppressWarnings("NullAway") // Spring leaves out the @Nullable that a Void needs.
    public CompletableFuture<Void> submitCompletable(Runnable task) {
        Submission.OfRunnable submission = new Submission.OfRunnable(task, Submission.labelOf(task));
        return submission.submit(() -> lane.runAsync(submission));
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submitCompletable(Callable<T> task) {
        Submission.OfCallable<T> submission = AsyncInvocation.submissionOf(task);
        return submission.submit(() -> lane.supplyAsync(submission));
    }
}

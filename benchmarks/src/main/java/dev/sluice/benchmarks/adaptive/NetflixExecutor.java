package dev.sluice.benchmarks.adaptive;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limiter.BlockingLimiter;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * One of Netflix's limits as a pool. This executor's one thread takes tasks from the backlog, waits for the limiter, and
 * hands them to a cached pool. So the limit times only a task's run, and never its wait in the backlog.
 */
final class NetflixExecutor extends ThreadPoolExecutor {

    private final ExecutorService workers = Executors.newCachedThreadPool();
    private final Limiter<Runnable> limiter;

    NetflixExecutor(Limit limit) {
        super(1, 1, 0, SECONDS, new LinkedBlockingQueue<>());
        limiter = BlockingLimiter.wrap(SimpleLimiter.newBuilder().limit(limit).<Runnable>build());
    }

    @Override
    public void execute(Runnable task) {
        super.execute(() -> {
            Limiter.Listener permit = limiter.acquire(task).orElseThrow();
            workers.execute(() -> run(task, permit));
        });
    }

    @Override
    protected void terminated() {
        workers.shutdown();
    }

    private static void run(Runnable task, Limiter.Listener permit) {
        try {
            task.run();
        } catch (RuntimeException e) {
            permit.onDropped();
            throw e;
        }
        permit.onSuccess();
    }
}

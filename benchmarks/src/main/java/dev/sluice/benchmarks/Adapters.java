package dev.sluice.benchmarks;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.sluice.benchmarks.Shape.WhenFull;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Gives a peer what it lacks, in the way that its users would. */
final class Adapters {

    private Adapters() {}

    /** Bounds a pool with a semaphore, if the workload needs it to block. */
    static ExecutorService bounded(ExecutorService pool, Shape shape) {
        if (shape.whenFull() != WhenFull.BLOCK) {
            return pool;
        }
        Semaphore room = new Semaphore(shape.workers() + shape.capacity());
        return service(
                task -> {
                    room.acquireUninterruptibly();
                    pool.execute(() -> {
                        task.run();
                        room.release();
                    });
                },
                () -> stop(pool));
    }

    /** Does not insist: a peer that will not stop is left to end with its JVM. */
    static void stop(ExecutorService pool) throws InterruptedException {
        pool.shutdownNow();
        pool.awaitTermination(1, SECONDS);
    }

    /** An {@code ExecutorService} whose shutdown returns once {@code stop} has. */
    @SuppressWarnings("try")
    static ExecutorService service(Executor executor, AutoCloseable stop) {
        return new AbstractExecutorService() {
            private volatile boolean stopped;

            @Override
            public void execute(Runnable task) {
                executor.execute(task);
            }

            @Override
            public void shutdown() {
                try {
                    stop.close();
                    stopped = true;
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                }
            }

            @Override
            public List<Runnable> shutdownNow() {
                shutdown();
                return List.of();
            }

            @Override
            public boolean isShutdown() {
                return stopped;
            }

            @Override
            public boolean isTerminated() {
                return stopped;
            }

            @Override
            public boolean awaitTermination(long timeout, TimeUnit unit) {
                return stopped;
            }
        };
    }
}

package dev.sluice.stress.memory;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadPoolExecutor;

/** A pool of one worker that starts no thread: an actor lends its own, so that a test needs only two processors. */
final class ThreadlessPool {
    final Pool pool;
    final ThreadPoolExecutor executor;
    private final Queue<Runnable> started = new ConcurrentLinkedQueue<>();

    /** With no core thread, the worker retires as soon as it finds nothing to do. With one, it stays until shutdown. */
    ThreadlessPool(int coreThreads, int capacity) {
        pool = Sluice.builder("lent")
                .coreThreads(coreThreads)
                .maxThreads(1)
                .keepAlive(Duration.ZERO)
                .queueCapacity(capacity)
                .spinning(false)
                .threadFactory(worker -> new Thread("never started") {
                    @Override
                    public synchronized void start() {
                        started.add(worker);
                    }
                })
                .build();
        executor = (ThreadPoolExecutor) pool;
    }

    /** Runs the worker that the pool has asked for, if there is one, until it retires. */
    void work() {
        Runnable worker = started.poll();
        if (worker != null) {
            worker.run();
        }
    }
}

package dev.sluice.kafka;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import dev.sluice.api.ScheduledPool;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The two pools of a consumer. The hook has its own, so that it takes no thread, deadline or decorator of the handler's. */
final class Pools implements PoolListener {

    private static final int HOOK_THREADS = 16;

    final ScheduledPool handlers;
    final Pool hook;

    private final Set<Thread> workers = ConcurrentHashMap.newKeySet();

    Pools(ScheduledPool handlers) {
        this.handlers = handlers;
        hook = Sluice.builder(handlers.name() + "-dead-letter")
                .threads(HOOK_THREADS)
                .coreThreadsTimeOut(true)
                .unboundedQueue() // FlowControl bounds it.
                .build();
        handlers.addListener(this);
        hook.addListener(this);
    }

    @Override
    public void threadStarted(Thread thread) {
        workers.add(thread);
    }

    @Override
    public void threadRetired(Thread thread) {
        workers.remove(thread);
    }

    boolean isWorker(Thread thread) {
        return workers.contains(thread);
    }

    boolean isShutdown() {
        return handlers.isShutdown() || hook.isShutdown();
    }

    /** Each pool's last task can give the other one work, so this goes on until both are idle together. */
    boolean awaitIdle(Duration timeout) throws InterruptedException {
        long start = System.nanoTime();
        while (handlers.awaitIdle(left(timeout, start)) && hook.awaitIdle(left(timeout, start))) {
            if (handlers.awaitIdle(Duration.ZERO) && hook.awaitIdle(Duration.ZERO)) {
                return true;
            }
        }
        return false;
    }

    void shutdownNow() {
        handlers.shutdownNow();
        hook.shutdownNow();
    }

    boolean awaitTermination(Duration timeout) throws InterruptedException {
        long start = System.nanoTime();
        return handlers.awaitTermination(timeout) && hook.awaitTermination(left(timeout, start));
    }

    private static Duration left(Duration timeout, long start) {
        return timeout.minusNanos(System.nanoTime() - start);
    }
}

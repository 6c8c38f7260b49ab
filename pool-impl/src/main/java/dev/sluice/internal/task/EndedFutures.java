package dev.sluice.internal.task;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * The futures of one {@code invokeAny}, in the order that they end. It is not a {@code BlockingQueue} because adding
 * must not fail for lack of memory, and a contended {@code ReentrantLock} allocates.
 */
final class EndedFutures<T extends @Nullable Object> {
    private final Semaphore available = new Semaphore(0);
    private final Queue<Future<T>> ended;

    EndedFutures(int capacity) {
        ended = new ArrayDeque<>(capacity);
    }

    /** Called once for each future, when it has ended or is sure never to run. */
    void add(Future<T> future) {
        try {
            if (!future.isDone()) { // Only its wrapper has ended, as when that is discarded.
                future.cancel(false);
            }
        } finally {
            synchronized (this) {
                ended.add(future);
            }
            available.release();
        }
    }

    boolean isEmpty() {
        return available.availablePermits() == 0;
    }

    /** Returns null if the time ran out. */
    @Nullable
    Future<T> poll(long nanos) throws InterruptedException {
        return available.tryAcquire(nanos, NANOSECONDS) ? remove() : null;
    }

    private synchronized Future<T> remove() {
        return ended.remove();
    }
}

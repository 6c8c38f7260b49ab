package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The futures of one {@code invokeAny}, in the order that they end. Adding one allocates nothing, so cannot fail. */
final class EndedFutures<T extends @Nullable Object> {
    private final Semaphore available = new Semaphore(0);
    private @Nullable Node first;
    private @Nullable Node last;

    private final class Node implements Runnable {
        private final Future<T> future;
        private @Nullable Node next;

        Node(Future<T> future) {
            this.future = future;
        }

        @Override
        public void run() {
            try {
                if (!future.isDone()) { // Only its wrapper has ended, as when that is discarded.
                    future.cancel(false);
                }
            } finally {
                add(this);
                available.release();
            }
        }
    }

    /** Returns the action that adds {@code future}. Run it once, when that has ended or is sure never to run. */
    Runnable adderOf(Future<T> future) {
        return new Node(future);
    }

    private synchronized void add(Node node) {
        if (last == null) {
            first = node;
        } else {
            last.next = node;
        }
        last = node;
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
        Node node = requireNonNull(first);
        first = node.next;
        if (first == null) {
            last = null;
        }
        return node.future;
    }
}

package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.internal.util.IntrusiveList;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The futures of one {@code invokeAny}, in the order that they end. Adding one allocates nothing, so cannot fail. */
final class EndedFutures<T extends @Nullable Object> {
    private final Semaphore available = new Semaphore(0);
    private final IntrusiveList<Candidate> ended = new IntrusiveList<>();

    private final class Candidate extends IntrusiveList.Node<Candidate> implements Runnable {
        private final Future<T> future;

        Candidate(Future<T> future) {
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
        return new Candidate(future);
    }

    private synchronized void add(Candidate candidate) {
        ended.add(candidate);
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
        Candidate candidate = requireNonNull(ended.first());
        ended.remove(candidate);
        return candidate.future;
    }
}

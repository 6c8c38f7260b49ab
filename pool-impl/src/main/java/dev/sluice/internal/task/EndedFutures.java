package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The futures of one {@code invokeAny}, in the order that they end. Reporting an end allocates nothing, and so cannot fail. */
final class EndedFutures<T extends @Nullable Object> {
    private final Semaphore available = new Semaphore(0);
    private @Nullable Report first;
    private @Nullable Report last;

    private final class Report implements Runnable {
        final Future<T> future;

        @Nullable
        Report next;

        Report(Future<T> future) {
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

    /** What to run, once, when {@code future} has ended or is sure never to run. */
    Runnable reportOf(Future<T> future) {
        return new Report(future);
    }

    private synchronized void add(Report report) {
        if (last == null) {
            first = report;
        } else {
            last.next = report;
        }
        last = report;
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
        Report report = requireNonNull(first);
        first = report.next;
        if (first == null) {
            last = null;
        }
        return report.future;
    }
}

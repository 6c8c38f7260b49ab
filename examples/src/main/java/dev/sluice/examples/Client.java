package dev.sluice.examples;

import dev.sluice.api.Pool;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Submits jobs from one thread, and keeps its own count of them, from nothing but their futures and exceptions. */
final class Client {

    private final Pool pool;
    private final Runnable job;
    private final AtomicLong completed = new AtomicLong();
    private final AtomicLong failed = new AtomicLong();
    private final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();
    private long submitted;
    private long rejected;

    Client(Pool pool, Runnable job) {
        this.pool = pool;
        this.job = job;
    }

    /** Submits as many jobs as it would take to have {@code target} under way. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback only counts, and cannot fail.
    void topUpTo(int target) {
        long underWay = submitted - rejected - completed.get() - failed.get();
        for (long i = underWay; i < target; i++) {
            submitted++;
            try {
                pool.runAsync(job).whenComplete((result, failure) -> count(failure));
            } catch (RejectedExecutionException e) {
                rejected++;
            }
        }
    }

    private void count(@Nullable Throwable failure) {
        if (failure == null) {
            completed.incrementAndGet();
        } else {
            firstFailure.compareAndSet(null, failure);
            failed.incrementAndGet();
        }
    }

    Counts counts() {
        return new Counts(submitted, completed.get(), failed.get(), rejected);
    }

    Optional<String> firstFailure() {
        return Optional.ofNullable(firstFailure.get()).map(Throwable::getMessage);
    }
}

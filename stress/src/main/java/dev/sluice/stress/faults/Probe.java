package dev.sluice.stress.faults;

import dev.sluice.api.Completions;
import dev.sluice.api.TaskGroup;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A task of every type that a pool takes, and the record of what became of it. It is made before it is submitted, and
 * written to with no allocation, so a fault cannot falsify the record.
 */
final class Probe
        implements Runnable, Callable<Probe>, Supplier<Probe>, TaskGroup.Task, Completions.Handler<Probe>, Delayed {

    /** When the task is due. */
    enum Timing {
        SOON,
        DISTANT,
        PERIODIC
    }

    final AtomicInteger runs = new AtomicInteger();
    final AtomicInteger handled = new AtomicInteger();

    // Set once, before the task is submitted.
    @Nullable
    Probe previous;

    String origin = "the harness";
    Timing timing = Timing.SOON;
    Runnable body = Fixture.QUICK;

    /** Null if the task has no future, or its submit threw. */
    volatile @Nullable Future<?> future;

    /** Whether an error was thrown in the task itself, not in the pool around it. */
    volatile boolean metError;

    volatile boolean cancelCalled;
    volatile boolean cancelReturned;

    boolean isPending() {
        Future<?> returned = future;
        return returned != null && !returned.isDone();
    }

    void cancel(boolean interrupt) {
        Future<?> returned = future;
        if (returned != null) {
            cancelCalled = true;
            returned.cancel(interrupt);
            cancelReturned = true;
        }
    }

    @Override
    public void run() {
        try {
            runs.incrementAndGet();
            body.run();
        } catch (Error e) {
            metError = true;
            throw e;
        }
    }

    @Override
    public Probe call() {
        run();
        return this;
    }

    @Override
    public Probe get() {
        return call();
    }

    @Override
    public void handle(@Nullable Probe result, @Nullable Throwable failure) {
        handled.incrementAndGet();
    }

    @Override
    public long getDelay(TimeUnit unit) {
        return 0;
    }

    @Override
    public int compareTo(Delayed other) {
        return Integer.compare(System.identityHashCode(this), System.identityHashCode(other));
    }

    @Override
    public String toString() {
        return "the task of " + origin + " (runs: " + runs + ")";
    }
}

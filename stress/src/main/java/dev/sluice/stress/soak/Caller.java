package dev.sluice.stress.soak;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A thread that uses the pool from outside. A task that runs on one asks it why. */
final class Caller extends Thread {
    private final UncaughtExceptionHandler onFailure;
    private @Nullable Runnable body;
    private Fact ending = Fact.RAN;
    private @Nullable Job submitting;

    Caller(String name, Runnable body, UncaughtExceptionHandler onFailure) {
        super(name);
        this.body = body;
        this.onFailure = onFailure;
        Planned.expectOn(this, onFailure);
    }

    @Override
    public void run() {
        try {
            requireNonNull(body).run();
        } catch (RuntimeException thrown) {
            onFailure.uncaughtException(this, thrown); // Even a planned failure must not get this far.
        } finally {
            body = null; // The JVM holds a thread for a moment after join returns, and this leads to all the records.
        }
    }

    static Caller current() {
        return (Caller) Thread.currentThread();
    }

    /** What it means that a task is running on this thread now. */
    Fact ending() {
        return ending;
    }

    /** Runs what the pool gave away. Whatever it is wrapped in, the job inside notes {@code given} as its ending. */
    void runAs(Fact given, Runnable task) {
        ending = given;
        try {
            task.run();
        } catch (RuntimeException thrown) {
            if (!Planned.explains(thrown)) {
                throw thrown;
            }
        } finally {
            ending = Fact.RAN;
        }
    }

    /** Names the job for the decorator, which is given only a wrapper. */
    void announce(@Nullable Job job) {
        submitting = job;
    }

    @Nullable
    Job takeAnnounced() {
        Job job = submitting;
        submitting = null;
        return job;
    }
}

package dev.sluice.dropin;

import static dev.sluice.support.Fixture.PATIENCE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Delayed;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A task that records what happens to it. Every queue takes it, and an ordering queue puts older ones first. */
final class Job implements Runnable, Delayed {

    private static final AtomicLong SERIALS = new AtomicLong();

    private final long serial = SERIALS.incrementAndGet();
    private final CountDownLatch started = new CountDownLatch(1);
    private final CountDownLatch released = new CountDownLatch(1);
    private final CountDownLatch finished = new CountDownLatch(1);
    private final AtomicInteger runs = new AtomicInteger();
    private final Runnable body;
    private final long dueAt;
    private volatile Thread thread;
    private volatile boolean interrupted;

    private Job(Runnable body, Duration delay) {
        this.body = body;
        this.dueAt = System.nanoTime() + delay.toNanos();
    }

    /** Keeps its thread until it is released or interrupted. */
    static Job held() {
        return new Job(() -> {}, Duration.ZERO);
    }

    static Job quick() {
        return held().release();
    }

    static Job doing(Runnable body) {
        return new Job(body, Duration.ZERO).release();
    }

    static Job throwing(RuntimeException failure) {
        return doing(() -> {
            throw failure;
        });
    }

    static Job dueIn(Duration delay) {
        return new Job(() -> {}, delay).release();
    }

    @Override
    public void run() {
        thread = Thread.currentThread();
        runs.incrementAndGet();
        started.countDown();
        try {
            released.await();
            interrupted = thread.isInterrupted();
            body.run();
        } catch (InterruptedException e) {
            interrupted = true;
        } finally {
            finished.countDown();
        }
    }

    <T> Callable<T> returning(T result) {
        return Executors.callable(this, result);
    }

    Job release() {
        released.countDown();
        return this;
    }

    Job awaitStart() throws InterruptedException {
        assertTrue(started.await(PATIENCE.toSeconds(), SECONDS), this + " did not start");
        return this;
    }

    Job awaitFinish() throws InterruptedException {
        assertTrue(finished.await(PATIENCE.toSeconds(), SECONDS), this + " did not finish");
        return this;
    }

    int runs() {
        return runs.get();
    }

    Thread thread() {
        return thread;
    }

    boolean wasInterrupted() {
        return interrupted;
    }

    @Override
    public long getDelay(TimeUnit unit) {
        return unit.convert(Duration.ofNanos(dueAt - System.nanoTime()));
    }

    @Override
    public int compareTo(Delayed other) {
        Job job = (Job) other;
        return dueAt == job.dueAt ? Long.compare(serial, job.serial) : Long.signum(dueAt - job.dueAt);
    }

    @Override
    public String toString() {
        return "job " + serial;
    }
}

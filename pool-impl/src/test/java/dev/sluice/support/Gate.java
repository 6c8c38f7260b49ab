package dev.sluice.support;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** A task that holds its thread until the gate is opened or the thread is interrupted. */
public final class Gate implements Runnable {

    private final CountDownLatch open = new CountDownLatch(1);
    private final Semaphore arrivals = new Semaphore(0);
    private final AtomicInteger interrupts = new AtomicInteger();

    @Override
    public void run() {
        arrivals.release();
        try {
            open.await();
        } catch (InterruptedException e) {
            interrupts.incrementAndGet();
        }
    }

    /** Waits for this many more threads to have reached the gate. */
    public void awaitArrivals(int threads) throws InterruptedException {
        assertTrue(arrivals.tryAcquire(threads, 20, SECONDS), threads + " tasks did not start");
    }

    public void open() {
        open.countDown();
    }

    public int interrupts() {
        return interrupts.get();
    }
}

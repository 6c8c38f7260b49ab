package dev.sluice.support;

import static dev.sluice.support.Fixture.PATIENCE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.CountDownLatch;

/** A task that records an interrupt, and exits only once it is released. */
public final class UninterruptibleTask implements Runnable {
    private final CountDownLatch started = new CountDownLatch(1);
    private final CountDownLatch interrupted = new CountDownLatch(1);
    private final CountDownLatch released = new CountDownLatch(1);

    @Override
    public void run() {
        started.countDown();
        try {
            released.await();
        } catch (InterruptedException e) {
            interrupted.countDown();
            Uninterruptibles.awaitUninterruptibly(released, PATIENCE);
        }
    }

    public void awaitStart() throws InterruptedException {
        assertTrue(started.await(PATIENCE.toSeconds(), SECONDS), "the task did not start");
    }

    public void awaitInterrupt() throws InterruptedException {
        assertTrue(interrupted.await(PATIENCE.toSeconds(), SECONDS), "the task was not interrupted");
    }

    public void release() {
        released.countDown();
    }
}

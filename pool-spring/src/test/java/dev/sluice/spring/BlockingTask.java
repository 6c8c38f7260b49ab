package dev.sluice.spring;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;

/** A task that blocks its thread until it is released, and ignores interrupts. */
final class BlockingTask implements Runnable, AutoCloseable {

    private final CountDownLatch started = new CountDownLatch(1);
    private final CountDownLatch released = new CountDownLatch(1);

    static BlockingTask on(Executor executor) {
        BlockingTask blocker = new BlockingTask();
        executor.execute(blocker);
        blocker.awaitStart();
        return blocker;
    }

    @Override
    public void run() {
        started.countDown();
        Uninterruptibles.awaitUninterruptibly(released);
    }

    void awaitStart() {
        Uninterruptibles.awaitUninterruptibly(started);
    }

    void release() {
        released.countDown();
    }

    @Override
    public void close() {
        release();
    }
}

package dev.sluice.spring;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;

/** A task that keeps its thread, deaf to interrupts, until it is released. */
final class Hold implements Runnable, AutoCloseable {

    private final CountDownLatch started = new CountDownLatch(1);
    private final CountDownLatch released = new CountDownLatch(1);

    static Hold on(Executor executor) {
        Hold hold = new Hold();
        executor.execute(hold);
        hold.awaitStart();
        return hold;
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

package dev.sluice.kafka.broker;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** Holds handlers until the test opens it. */
final class Gate {

    private final CountDownLatch opened = new CountDownLatch(1);
    private final AtomicInteger arrivals = new AtomicInteger();

    void pass() throws InterruptedException {
        arrivals.incrementAndGet();
        opened.await();
    }

    void awaitArrivals(int count) {
        Patience.awaitEqual(count, arrivals::get);
    }

    void open() {
        opened.countDown();
    }
}

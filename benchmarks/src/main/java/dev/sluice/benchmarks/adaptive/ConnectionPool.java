package dev.sluice.benchmarks.adaptive;

import java.util.concurrent.Semaphore;

/** A dependency that serves a fixed number of calls at once. The others wait in order. */
final class ConnectionPool implements Work {

    private final Semaphore connections;
    private final double meanMillis;

    ConnectionPool(int connections, double meanMillis) {
        this.connections = new Semaphore(connections, true);
        this.meanMillis = meanMillis;
    }

    @Override
    public void run() {
        call();
    }

    /** Returns for how many nanoseconds the call held its connection. */
    long call() {
        connections.acquireUninterruptibly();
        try {
            long start = System.nanoTime();
            Work.sleep(Work.around(meanMillis));
            return System.nanoTime() - start;
        } finally {
            connections.release();
        }
    }
}

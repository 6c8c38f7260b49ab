package dev.sluice.benchmarks;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

/** An empty task that counts its runs, each thread in its own cache line, so that the counting is not what is timed. */
final class CountingTask implements Runnable {

    private static final int CELL = 16;

    private final List<AtomicLongArray> cells = new CopyOnWriteArrayList<>();
    private final AtomicLong expected = new AtomicLong();

    @SuppressWarnings("ThreadLocalUsage") // One per benchmark run.
    private final ThreadLocal<AtomicLongArray> own = ThreadLocal.withInitial(() -> {
        AtomicLongArray cell = new AtomicLongArray(2 * CELL);
        cells.add(cell);
        return cell;
    });

    @Override
    public void run() {
        AtomicLongArray cell = own.get();
        cell.setOpaque(CELL, cell.getPlain(CELL) + 1);
    }

    /** Announces this many more runs, and returns the total to {@link #await}. */
    long expect(int runs) {
        return expected.addAndGet(runs);
    }

    void await(long total) {
        while (count() < total) {
            LockSupport.parkNanos(50_000);
        }
    }

    private long count() {
        long sum = 0;
        for (AtomicLongArray cell : cells) {
            sum += cell.get(CELL);
        }
        return sum;
    }
}

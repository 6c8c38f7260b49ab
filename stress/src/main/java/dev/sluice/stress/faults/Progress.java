package dev.sluice.stress.faults;

import java.util.function.BooleanSupplier;

/** What an episode is waiting for, and since when. Its waits have no limit: another thread sees that one has stalled. */
final class Progress {

    private volatile String expected = "the pool is built";
    private volatile long since = System.nanoTime();

    void expect(String what) {
        since = System.nanoTime();
        expected = what;
    }

    void await(String what, BooleanSupplier condition) {
        expect(what);
        while (!condition.getAsBoolean()) {
            Gate.parkBriefly();
        }
    }

    boolean hasStalled(long patienceNanos) {
        long start = since;
        return System.nanoTime() - start > patienceNanos;
    }

    @Override
    public String toString() {
        return expected;
    }
}

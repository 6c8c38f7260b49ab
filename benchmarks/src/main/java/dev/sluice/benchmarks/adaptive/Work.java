package dev.sluice.benchmarks.adaptive;

import static com.google.common.base.Verify.verify;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/** What one task does. Many threads run it at once. */
@FunctionalInterface
interface Work {

    void run() throws Exception;

    /** Undoes the wear of earlier tasks, so that every pool meets the same conditions. */
    default void reset() throws Exception {}

    /** Keeps a core busy with a chain of xorshift steps, each of which needs the one before. */
    static void compute(int steps) {
        long state = System.nanoTime() | 1;
        for (int i = 0; i < steps; i++) {
            state ^= state << 13;
            state ^= state >>> 7;
            state ^= state << 17;
        }
        verify(state != 0); // Always so, but the compiler cannot tell, and must keep the loop.
    }

    /** Unlike {@code Thread.sleep} on JDK 17, this does not round to milliseconds. */
    static void sleep(double millis) {
        long end = System.nanoTime() + (long) (millis * 1e6);
        for (long left = end - System.nanoTime(); left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }

    /** A time from half to one and a half times the mean, which keeps tasks from finishing in step. */
    static double around(double mean) {
        return mean * ThreadLocalRandom.current().nextDouble(0.5, 1.5);
    }
}

package dev.sluice.internal.util;

/** Parking and the clock, behind an interface so that tests can fake time and a model checker can see a lost wake-up. */
public interface Platform {

    /** A timeout that never ends, and costs no clock read. */
    long FOREVER = Long.MAX_VALUE;

    /** The JVM's own. */
    static Platform system() {
        return SystemPlatform.INSTANCE;
    }

    long nanoTime();

    /** What to add to {@link #nanoTime} to get nanoseconds since the epoch. */
    default long clockOffset() {
        return 0;
    }

    /** Parks until unparked, interrupted, {@code nanos} have passed, or for no reason. */
    void park(Object blocker, long nanos);

    void unpark(Thread thread);

    /** Lets another thread have the processor. */
    void yieldNow();

    /** Stays on the processor for about this long. */
    default void spinFor(long nanos) {
        long start = System.nanoTime();
        do {
            Thread.onSpinWait();
        } while (System.nanoTime() - start < nanos);
    }

    /** Whether another thread can make progress while this one spins. */
    boolean canSpin();

    /** Whether the JVM has one processor, or a quota of no more than one. */
    default boolean hasOneProcessor() {
        return false;
    }

    /** How many copies to keep of something that every thread writes. It fits in a byte. */
    default int stripes() {
        return Stripes.COUNT;
    }

    /** Which of them is the calling thread's. */
    default int stripe() {
        return Stripes.of(Thread.currentThread());
    }

    /** Told of each worker, and each thread that fires timers or deadlines, before it starts. */
    default void track(Thread thread) {}

    /** A thread for housekeeping, such as a dump. It is not started. */
    default Thread newDaemon(Runnable body) {
        return Threads.detached(Platform.class.getClassLoader(), body, "sluice", true);
    }

    /** The start of a wait of {@code nanos}, to pass to {@link #remaining}. */
    default long startOfWait(long nanos) {
        return nanos == FOREVER ? 0 : nanoTime();
    }

    /** What is left of a wait. Subtracts elapsed time instead of forming a deadline, which could overflow. */
    default long remaining(long start, long nanos) {
        return nanos == FOREVER || nanos <= 0 ? nanos : nanos - (nanoTime() - start);
    }
}

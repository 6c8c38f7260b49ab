package dev.sluice;

import dev.sluice.internal.pool.PoolCore;
import dev.sluice.internal.util.Platform;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;

/** Gives the tests of other packages what is package-private here. */
public final class Internals {

    private Internals() {}

    /** A builder whose pool reads the clock and parks through {@code platform}. */
    public static Sluice.Builder builder(String name, Platform platform, int longestSegment) {
        return setPlatform(Sluice.builder(name), platform, longestSegment);
    }

    public static Sluice.Builder setPlatform(Sluice.Builder builder, Platform platform, int longestSegment) {
        return builder.internals(platform, longestSegment);
    }

    /** Starts a thread for each task, as a pool on virtual threads does, on any JDK. */
    public static Sluice.Builder threadPerTask(Sluice.Builder builder) {
        return builder.threadPerTask();
    }

    public static <E> SluiceQueue<E> queue(int capacity, int longestSegment, Platform platform) {
        return new SluiceQueue<>(capacity, longestSegment, platform);
    }

    public static ThreadFactory virtualThreads(String poolName) {
        return VirtualThreads.factory(poolName);
    }

    public static PoolCore core(Executor pool) {
        return ((SluiceExecutor) pool).core;
    }

    public static Platform platformOf(ManualClock clock) {
        return clock.time;
    }
}

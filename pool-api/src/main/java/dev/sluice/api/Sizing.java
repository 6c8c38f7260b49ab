package dev.sluice.api;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.time.Duration;

/**
 * Thread counts for common kinds of work, where N is the number of processors available to this JVM.
 *
 * <pre>{@code Sluice.builder("images").threads(Sizing.cpuBound()).build();}</pre>
 */
public final class Sizing {

    private Sizing() {}

    /** N, for tasks that only compute. */
    public static int cpuBound() {
        return Runtime.getRuntime().availableProcessors();
    }

    /** N + 1, which keeps the processors busy when a computing task stalls now and then. */
    public static int cpuBoundWithSpare() {
        return cpuBound() + 1;
    }

    /** 2N + 2, for tasks that wait about as long as they compute. */
    public static int ioBound() {
        return 2 * cpuBound() + 2;
    }

    /** N &times; (1 + wait / compute) to the nearest thread, given how long a typical task spends on each. */
    public static int waitAndCompute(Duration wait, Duration compute) {
        requireNonNull(wait, "wait is null. Give the time that a task spends blocked.");
        requireNonNull(compute, "compute is null. Give the time that a task spends on a processor.");
        checkArgument(
                !wait.isNegative(),
                "wait is %s, but must not be negative. Give the time that a task spends blocked.",
                wait);
        checkArgument(
                compute.compareTo(Duration.ZERO) > 0,
                "compute is %s, but must be positive. Give the time that a task spends on a processor.",
                compute);
        long threads = Math.round(cpuBound() * (1 + seconds(wait) / seconds(compute)));
        checkArgument(
                threads <= Integer.MAX_VALUE,
                "wait %s and compute %s give more threads than a pool can have. Check the units of both.",
                wait,
                compute);
        return (int) threads;
    }

    private static double seconds(Duration duration) {
        return duration.toSeconds() + duration.toNanosPart() / 1e9;
    }
}

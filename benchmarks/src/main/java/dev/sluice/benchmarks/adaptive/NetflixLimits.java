package dev.sluice.benchmarks.adaptive;

import static dev.sluice.benchmarks.adaptive.Contender.MAX_THREADS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.limit.AIMDLimit;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limit.WindowedLimit;

/**
 * Netflix's limits, with the settings that gave each its best worst phase. On their defaults, Gradient2 and Vegas take
 * every slow call of a wide spread for overload. A window averages that out, and steps in proportion to the limit make
 * up for there being fewer of them.
 */
final class NetflixLimits {

    /** The shortest that the library allows. */
    private static final int WINDOW_MILLIS = 100;

    private NetflixLimits() {}

    /** A short memory lets it accept that the work has become slower. */
    static Limit gradient2() {
        return windowed(Gradient2Limit.newBuilder()
                .maxConcurrency(MAX_THREADS)
                .smoothing(1)
                .rttTolerance(1)
                .longWindow(20)
                .queueSizeFunction(limit -> Math.max(2, limit / 6))
                .build());
    }

    /** Frequent probes let it forget the latency of earlier work. */
    static Limit vegas() {
        return windowed(VegasLimit.newBuilder()
                .maxConcurrency(MAX_THREADS)
                .probeMultiplier(1)
                .thresholdFunction(limit -> Math.max(1, limit / 3))
                .alphaFunction(limit -> Math.max(3, limit * 2 / 5))
                .betaFunction(limit -> Math.max(6, limit / 2))
                .decreaseFunction(limit -> limit * 0.8)
                .build());
    }

    /** A gentle back-off rides out the tail of a wide spread, and the timeout still caps a pile of transactions. */
    static Limit aimd() {
        return AIMDLimit.newBuilder()
                .maxLimit(MAX_THREADS)
                .timeout(200, MILLISECONDS)
                .backoffRatio(0.98)
                .build();
    }

    private static Limit windowed(Limit limit) {
        return WindowedLimit.newBuilder()
                .minWindowTime(WINDOW_MILLIS, MILLISECONDS)
                .maxWindowTime(WINDOW_MILLIS, MILLISECONDS)
                .build(limit);
    }
}

package dev.sluice.benchmarks.service;

import com.google.common.math.Quantiles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** How the requests that ended in one stretch of time did so. */
final class Tally {

    private final double seconds;
    private final List<Double> latencies = new ArrayList<>();
    private int useful;
    private int refused;
    private int late;
    private int errors;

    Tally(Duration length) {
        seconds = length.toNanos() / 1e9;
    }

    /** Counts an answer that came in time. A broken connection has status 0. */
    void addAnswer(int status, long nanos) {
        switch (status) {
            case 200 -> {
                useful++;
                latencies.add(nanos / 1e6);
            }
            case 503 -> refused++;
            default -> errors++;
        }
    }

    void addLate() {
        late++;
        latencies.add(Double.POSITIVE_INFINITY);
    }

    double usefulPerSecond() {
        return useful / seconds;
    }

    int refused() {
        return refused;
    }

    int late() {
        return late;
    }

    int errors() {
        return errors;
    }

    /** In milliseconds, over useful and late requests. It is infinite if the request at that rank was late. */
    double latency(int percentile) {
        return latencies.isEmpty()
                ? Double.POSITIVE_INFINITY
                : Quantiles.percentiles().index(percentile).compute(latencies);
    }
}

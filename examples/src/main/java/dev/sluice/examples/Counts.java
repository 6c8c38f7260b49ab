package dev.sluice.examples;

import dev.sluice.api.PoolStats;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;

/** What became of the jobs, according to one witness. */
record Counts(long submitted, long completed, long failed, long rejected) {

    static Counts of(PoolStats stats) {
        return new Counts(stats.submitted(), stats.completed(), stats.failed(), stats.rejected());
    }

    static Counts of(MeterRegistry registry) {
        return new Counts(
                ended(registry),
                ended(registry, "ending", "completed"),
                ended(registry, "ending", "failed"),
                ended(registry, "ending", "rejected"));
    }

    private static long ended(MeterRegistry registry, String... tags) {
        return (long) registry.get("executor.ended").tags(tags).functionCounters().stream()
                .mapToDouble(FunctionCounter::count)
                .sum();
    }
}

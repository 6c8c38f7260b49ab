package dev.sluice.benchmarks;

import dev.sluice.api.Pool;
import dev.sluice.metrics.PoolMetrics;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.ExecutorService;

/** Puts Micrometer on a pool, in the way that its users would. */
final class Meters {

    private Meters() {}

    static ExecutorService withTimers(ExecutorService executor) {
        if (executor instanceof Pool pool) {
            new PoolMetrics(pool).bindTo(new SimpleMeterRegistry());
            return pool;
        }
        return ExecutorServiceMetrics.monitor(new SimpleMeterRegistry(), executor, "bench");
    }
}

package dev.sluice.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/** Adds to each JMH iteration how many processors the JVM kept busy, and a workload's own reading if it has one. */
public final class Readings implements InternalProfiler {

    static final String CORES = "cores";
    static final String READING = "reading";

    private static volatile double reading;

    private final OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    private long cpuAtStart;
    private long timeAtStart;

    static void report(double value) {
        reading = value;
    }

    @Override
    public String getDescription() {
        return "Processors in use, and the workload's own reading";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        cpuAtStart = system.getProcessCpuTime();
        timeAtStart = System.nanoTime();
    }

    @Override
    public List<ScalarResult> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        double cores = (system.getProcessCpuTime() - cpuAtStart) / (double) (System.nanoTime() - timeAtStart);
        return List.of(
                new ScalarResult(CORES, cores, "processors", AggregationPolicy.AVG),
                new ScalarResult(READING, reading, "us", AggregationPolicy.AVG));
    }
}

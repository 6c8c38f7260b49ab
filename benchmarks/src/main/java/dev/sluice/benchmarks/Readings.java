package dev.sluice.benchmarks;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import com.google.common.primitives.Longs;
import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/** Adds to each JMH iteration how many processors the JVM kept busy, how many the hypervisor took, and a
 * workload's own reading if it has one. */
public final class Readings implements InternalProfiler {

    static final String CORES = "cores";
    static final String STOLEN = "stolen";
    static final String READING = "reading";

    private static volatile double reading;

    private final OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    private long cpuAtStart;
    private long timeAtStart;
    private long stolenAtStart;

    /** Linux gives it in hundredths of a second, as the eighth figure. Elsewhere it is taken as 0. */
    private static long stolenNanos() {
        try {
            String totals = Files.readAllLines(Path.of("/proc/stat")).get(0);
            return Long.parseLong(Splitter.on(' ')
                            .omitEmptyStrings()
                            .splitToList(totals)
                            .get(8))
                    * 10_000_000;
        } catch (IOException notLinux) {
            return 0;
        }
    }

    /** The median over stretches of a thousand, so that one hiccup of the machine does not decide the row. */
    static void reportP99(long[] nanos) {
        List<Double> stretches = Lists.partition(Longs.asList(nanos), 1_000).stream()
                .map(Quantiles.percentiles().index(99)::compute)
                .toList();
        report(Quantiles.median().compute(stretches) / 1e3);
    }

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
        stolenAtStart = stolenNanos();
    }

    @Override
    public List<ScalarResult> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        double elapsed = (double) (System.nanoTime() - timeAtStart);
        double cores = (system.getProcessCpuTime() - cpuAtStart) / elapsed;
        return List.of(
                new ScalarResult(CORES, cores, "processors", AggregationPolicy.AVG),
                new ScalarResult(
                        STOLEN, (stolenNanos() - stolenAtStart) / elapsed, "processors", AggregationPolicy.AVG),
                new ScalarResult(READING, reading, "us", AggregationPolicy.AVG));
    }
}

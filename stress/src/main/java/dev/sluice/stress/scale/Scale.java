package dev.sluice.stress.scale;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Verify.verify;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.math.Quantiles;
import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.stress.Heap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Compares what a task costs in a very long queue, and among very many threads, with a tenth of each. Times are only
 * printed, since they depend on the machine. It fails if a task is lost or memory does not come back. Then it
 * runs the {@link GrowthCheck}.
 */
public final class Scale {
    private static final int REPEATS = 3;
    private static final int EMPTY_POOLS = 10_000;

    /** Well under a byte for each of ten million tasks, and 100 bytes for each of 5,000 threads. */
    private static final long MOST_BYTES_LEFT = 512 << 10;

    private Scale() {}

    /**
     * With no arguments, checks everything. With {@code growth}, checks only that, for the subjects that follow it or
     * else for all. The property {@code scale.only} may hold the same words, with commas between them.
     */
    public static void main(String[] args) throws Exception {
        List<String> only = args.length > 0
                ? List.of(args)
                : Splitter.on(',').omitEmptyStrings().splitToList(System.getProperty("scale.only", ""));
        if (only.isEmpty()) {
            checkTasksAndThreads();
            GrowthCheck.run(List.of());
        } else {
            checkArgument(
                    only.get(0).equals("growth"),
                    "the part to check is %s, but must be growth. Leave it out to check everything.",
                    only.get(0));
            GrowthCheck.run(only.subList(1, only.size()));
        }
    }

    private static void checkTasksAndThreads() throws IOException, InterruptedException {
        System.out.printf(
                Locale.ROOT,
                "Scale: Java %s, %d processors, median of %d%n",
                Runtime.version(),
                Runtime.getRuntime().availableProcessors(),
                REPEATS);
        System.out.printf(Locale.ROOT, "%nAn empty pool without threads retains %,d bytes%n", emptyPoolBytes());
        Map<String, Long> leaks = new TreeMap<>();
        compare("queued tasks", 1_000_000, LongQueue::measure, leaks);
        for (ManyThreads pool : ManyThreads.values()) {
            compare("threads, " + pool, 500, pool::measure, leaks);
        }
        LongBatch.runInSmallHeap();
        verify(leaks.isEmpty(), "bytes that did not come back: %s", leaks);
    }

    private interface Experiment {
        Figures measure(int size) throws InterruptedException;
    }

    private static void compare(String what, int small, Experiment experiment, Map<String, Long> leaks)
            throws InterruptedException {
        experiment.measure(small); // Warms up.
        List<Figures> smallRuns = new ArrayList<>();
        List<Figures> largeRuns = new ArrayList<>();
        for (int i = 0; i < REPEATS; i++) { // In turn, so that a change in the machine's load hits both.
            smallRuns.add(experiment.measure(small));
            largeRuns.add(experiment.measure(10 * small));
        }
        System.out.printf(Locale.ROOT, "%n%-44s %,12d %,12d %7s%n", what, small, 10 * small, "ratio");
        for (String name : smallRuns.get(0).byName().keySet()) {
            double ofSmall =
                    median(smallRuns, run -> requireNonNull(run.byName().get(name)));
            double ofLarge =
                    median(largeRuns, run -> requireNonNull(run.byName().get(name)));
            System.out.printf(
                    Locale.ROOT, "  %-42s %,12.1f %,12.1f %7.2f%n", name, ofSmall, ofLarge, ofLarge / ofSmall);
        }
        double left = median(largeRuns, Figures::bytesLeft);
        System.out.printf(
                Locale.ROOT,
                "  %-42s %,12.0f %,12.0f%n",
                "bytes left afterwards, pool still running",
                median(smallRuns, Figures::bytesLeft),
                left);
        if (left > MOST_BYTES_LEFT) {
            leaks.put(what, (long) left);
        }
    }

    private static double median(List<Figures> runs, Function<Figures, Number> figure) {
        return Quantiles.median().compute(runs.stream().map(figure).toList());
    }

    private static long emptyPoolBytes() {
        Pool[] pools = new Pool[EMPTY_POOLS];
        Sluice.Builder builder = Sluice.builder("empty");
        long before = Heap.live();
        Arrays.setAll(pools, index -> builder.build());
        long bytes = (Heap.live() - before) / EMPTY_POOLS;
        Stream.of(pools).forEach(Pool::close);
        return bytes;
    }
}

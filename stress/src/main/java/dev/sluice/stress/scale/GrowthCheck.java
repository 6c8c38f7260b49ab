package dev.sluice.stress.scale;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Verify.verify;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Times each operation among 1,000 and 10,000 of whatever it may walk, and fails if one costs more than twice as much
 * per item at the larger size. Noise only adds time, so each figure is the best of several runs.
 */
final class GrowthCheck {
    private static final double MOST_GROWTH = 2;

    /**
     * A smaller cost per item counts as this, since a few cache misses would double it. A walk over 10,000 items for
     * each of them costs many times more.
     */
    private static final double FLOOR_NANOS = 200;

    private static final int WARM_UPS = 5;
    private static final int LEAST_RUNS = 5;

    /** While something is too costly, runs go on for this long, in case the machine was busy. */
    private static final long NANOS_TO_RETRY = SECONDS.toNanos(10);

    private record Subject(Timings.OperationOn<Timings> experiment, List<Integer> sizes) {}

    private GrowthCheck() {}

    /** Checks the subjects with these names, or all of them if there is none. */
    static void run(List<String> names) throws Exception {
        Map<String, Subject> subjects = new LinkedHashMap<>();
        for (Population population : Population.values()) {
            subjects.put(
                    population.name().toLowerCase(Locale.ROOT).replace('_', '-'),
                    new Subject(population::measure, List.of(1_000, 10_000)));
        }
        subjects.put("discard-oldest", new Subject(Evictions::measure, List.of(10_000, 100_000, 1_000_000)));
        checkArgument(
                subjects.keySet().containsAll(names),
                "the subjects are %s, but each must be one of %s. Give none to check them all.",
                names,
                subjects.keySet());
        System.out.printf(
                Locale.ROOT,
                "%nGrowth: ns per item, the best of %d runs or more (the mean for discard-oldest). Under %.0f ns counts as %<.0f.%n",
                LEAST_RUNS,
                FLOOR_NANOS);
        List<String> failures = new ArrayList<>();
        for (String name : names.isEmpty() ? subjects.keySet() : names) {
            List<Timings> bySize = measure(requireNonNull(subjects.get(name)));
            print(name, bySize);
            tooCostly(bySize).forEach(operation -> failures.add(name + ": " + operation));
        }
        verify(failures.isEmpty(), "cost per item more than doubles:\n  %s", String.join("\n  ", failures));
    }

    private static List<Timings> measure(Subject subject) throws Exception {
        for (int i = 0; i < WARM_UPS; i++) {
            subject.experiment().run(new Timings(subject.sizes().get(0)));
        }
        List<Timings> bySize = subject.sizes().stream().map(Timings::new).toList();
        long start = System.nanoTime();
        for (int runs = 0; runs < LEAST_RUNS || deservesAnotherRun(bySize, start); runs++) {
            for (Timings timings : bySize) { // In turn, so that a change in the machine's load hits every size.
                System.gc(); // Or the larger runs would pay for collections that the smaller ones never meet.
                subject.experiment().run(timings);
            }
        }
        return bySize;
    }

    private static boolean deservesAnotherRun(List<Timings> bySize, long start) {
        return tooCostly(bySize).findAny().isPresent() && System.nanoTime() - start < NANOS_TO_RETRY;
    }

    private static Stream<String> tooCostly(List<Timings> bySize) {
        return bySize.get(0).costs().keySet().stream().filter(operation -> growth(bySize, operation) > MOST_GROWTH);
    }

    /** The largest ratio of the cost at one size to that at the size before. */
    private static double growth(List<Timings> bySize, String operation) {
        double most = 0;
        for (int i = 1; i < bySize.size(); i++) {
            double smaller = Math.max(FLOOR_NANOS, cost(bySize.get(i - 1), operation));
            double larger = Math.max(FLOOR_NANOS, cost(bySize.get(i), operation));
            most = Math.max(most, larger / smaller);
        }
        return most;
    }

    private static double cost(Timings timings, String operation) {
        return requireNonNull(timings.costs().get(operation));
    }

    private static void print(String name, List<Timings> bySize) {
        System.out.printf(Locale.ROOT, "%n%-44s", name);
        bySize.forEach(timings -> System.out.printf(Locale.ROOT, " %,12d", timings.size()));
        System.out.printf(Locale.ROOT, " %7s%n", "ratio");
        for (String operation : bySize.get(0).costs().keySet()) {
            System.out.printf(Locale.ROOT, "  %-42s", operation);
            bySize.forEach(timings -> System.out.printf(Locale.ROOT, " %,12.1f", cost(timings, operation)));
            double growth = growth(bySize, operation);
            System.out.printf(Locale.ROOT, " %7.2f%s%n", growth, growth > MOST_GROWTH ? "  too costly" : "");
        }
    }
}

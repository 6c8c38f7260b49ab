package dev.sluice.internal.adaptive;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * A kind of simulated task.
 *
 * @param seconds how long a task takes alone, on average
 * @param spread draws the length of one task, with a mean of 1
 * @param slowdown how many times longer each task takes with this many running
 */
record Work(String name, double seconds, ToDoubleFunction<SplittableRandom> spread, IntToDoubleFunction slowdown) {

    static final int MAX = 1_000;

    static final ToDoubleFunction<SplittableRandom> EXACT = random -> 1;
    static final ToDoubleFunction<SplittableRandom> NARROW = random -> random.nextDouble(0.5, 1.5);
    static final ToDoubleFunction<SplittableRandom> EXPONENTIAL = SplittableRandom::nextExponential;
    static final ToDoubleFunction<SplittableRandom> WIDE = random -> Math.exp(1.2 * random.nextGaussian() - 0.72);
    static final ToDoubleFunction<SplittableRandom> MIXED = random -> random.nextInt(10) == 0 ? 9.1 : 0.1;

    static Work remote(double seconds, ToDoubleFunction<SplittableRandom> spread) {
        return new Work("remote", seconds, spread, running -> 1);
    }

    /** Processors, connections or a lock. */
    static Work bottleneck(int places, double seconds, ToDoubleFunction<SplittableRandom> spread) {
        return new Work(
                "bottleneck of " + places, seconds, spread, running -> Math.max(1.0, (double) running / places));
    }

    /** Past its places, it does less in all, as a database does with hot rows. */
    static Work hotRows(int places, double seconds, ToDoubleFunction<SplittableRandom> spread) {
        return new Work(
                "hot rows of " + places,
                seconds,
                spread,
                running -> Math.pow(Math.max(1.0, (double) running / places), 1.35));
    }

    /** Its throughput rises ever more slowly to a peak, and then falls to a seventh of that. */
    static Work thrashing(int peak, double seconds, ToDoubleFunction<SplittableRandom> spread) {
        return new Work(
                "thrashing at " + peak,
                seconds,
                spread,
                running -> 1 + Math.min(Math.pow((running - 1.0) / peak, 2), 14.0 * running / peak));
    }

    /** Any of these, with sizes drawn from {@code random}. */
    static Work any(SplittableRandom random) {
        var spread = List.of(NARROW, EXPONENTIAL, WIDE, MIXED).get(random.nextInt(4));
        int places = (int) Math.exp(random.nextDouble(Math.log(2), Math.log(150)));
        double seconds = Math.min(0.025, places / random.nextDouble(1_500, 8_000));
        return switch (random.nextInt(4)) {
            case 0 -> remote(random.nextDouble(0.01, 0.03), random.nextInt(5) == 0 ? EXACT : spread);
            case 1 -> bottleneck(places, seconds, spread);
            case 2 -> hotRows(places, seconds, spread);
            default -> thrashing(places, seconds, spread);
        };
    }

    Work withSeconds(double other) {
        return new Work(name, other, spread, slowdown);
    }

    double throughput(int running) {
        return running / (seconds * slowdown.applyAsDouble(running));
    }

    /** The throughput of the best fixed size. */
    double best() {
        return IntStream.rangeClosed(1, MAX).mapToDouble(this::throughput).max().orElseThrow();
    }

    /** The fewest threads that come within 5% of the best. */
    int needed() {
        double enough = 0.95 * best();
        return IntStream.rangeClosed(1, MAX)
                .filter(running -> throughput(running) >= enough)
                .findFirst()
                .orElseThrow();
    }
}

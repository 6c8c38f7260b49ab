package dev.sluice.benchmarks.adaptive;

import static dev.sluice.benchmarks.adaptive.Text.format;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Draws the order and the parameters of the phases from a seed. Computing is in steps, of about 2 ns each, and is
 * not calibrated, so that a seed is the same work in every run.
 */
final class Scenario {

    private static final int LONGEST_CALL_MILLIS = 1_000;

    private Scenario() {}

    static List<PhaseKind> order(long seed) {
        List<PhaseKind> kinds = new ArrayList<>(List.of(PhaseKind.values()));
        // Random alone gives nearly the same first numbers for neighbouring seeds.
        Collections.shuffle(kinds, new Random(new SplittableRandom(seed).nextLong()));
        return kinds;
    }

    /** A phase's parameters do not depend on which other phases run. Only PostgreSQL's needs the server. */
    static Phase draw(PhaseKind kind, long seed, @Nullable Postgres server) throws IOException {
        SplittableRandom random = new SplittableRandom(seed * 1_000 + kind.ordinal());
        return switch (kind) {
            case CPU -> cpu(random);
            case NARROW -> narrow(random);
            case WIDE -> wide(random);
            case CONNECTIONS -> connections(random);
            case LOCK -> lock(random);
            case THRASHING -> thrashing(random);
            case POSTGRES ->
                new Phase(
                        kind,
                        "updates an account, a teller and one of " + HotRows.BRANCHES + " branches",
                        new HotRows(requireNonNull(server)));
            case MIXED -> mixed(random);
        };
    }

    private static Phase cpu(SplittableRandom random) {
        int steps = 1_000 * random.nextInt(50, 251);
        return new Phase(PhaseKind.CPU, format("computes %,d steps", steps), () -> Work.compute(steps));
    }

    private static Phase narrow(SplittableRandom random) {
        int mean = random.nextInt(15, 41);
        return new Phase(
                PhaseKind.NARROW,
                format("waits %.1f to %.1f ms", mean * 0.5, mean * 1.5),
                () -> Work.sleep(Work.around(mean)));
    }

    private static Phase wide(SplittableRandom random) {
        int median = random.nextInt(10, 21);
        double sigma = random.nextInt(10, 15) / 10.0;
        return new Phase(
                PhaseKind.WIDE,
                format(
                        "waits a log-normal time: median %d ms, sigma %.1f, at most %,d ms",
                        median, sigma, LONGEST_CALL_MILLIS),
                () -> Work.sleep(Math.min(
                        LONGEST_CALL_MILLIS,
                        median * Math.exp(sigma * ThreadLocalRandom.current().nextGaussian()))));
    }

    private static Phase connections(SplittableRandom random) {
        int connections = random.nextInt(10, 65);
        int mean = random.nextInt(3, 11);
        return new Phase(
                PhaseKind.CONNECTIONS,
                format("holds one of %d connections for about %d ms", connections, mean),
                new ConnectionPool(connections, mean));
    }

    private static Phase lock(SplittableRandom random) {
        int outside = random.nextInt(1, 5);
        int steps = 1_000 * random.nextInt(50, 151);
        Lock lock = new ReentrantLock();
        return new Phase(
                PhaseKind.LOCK,
                format("waits about %d ms, then computes %,d steps under the lock", outside, steps),
                () -> {
                    Work.sleep(Work.around(outside));
                    lock.lock();
                    try {
                        Work.compute(steps);
                    } finally {
                        lock.unlock();
                    }
                });
    }

    private static Phase thrashing(SplittableRandom random) {
        int knee = random.nextInt(16, 49);
        int mean = random.nextInt(2, 5);
        double exponent = random.nextInt(14, 17) / 10.0;
        return new Phase(
                PhaseKind.THRASHING,
                format("waits about %d ms, times (n / %d)^%.1f when n > %d run at once", mean, knee, exponent, knee),
                new ThrashingService(knee, mean, exponent));
    }

    private static Phase mixed(SplittableRandom random) {
        int light = 1_000 * random.nextInt(15, 51);
        int heavy = 100 * light;
        int callPercent = random.nextInt(10, 31);
        int callMillis = random.nextInt(10, 31);
        return new Phase(
                PhaseKind.MIXED,
                format(
                        "1%% compute %,d steps, %d%% wait about %d ms, and the rest compute %,d steps",
                        heavy, callPercent, callMillis, light),
                () -> {
                    int percentile = ThreadLocalRandom.current().nextInt(100);
                    if (percentile < callPercent) {
                        Work.sleep(Work.around(callMillis));
                    } else {
                        Work.compute(percentile == 99 ? heavy : light);
                    }
                });
    }
}

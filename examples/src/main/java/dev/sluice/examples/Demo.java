package dev.sluice.examples;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Ints;
import dev.sluice.Sluice;
import dev.sluice.api.Growth;
import dev.sluice.api.Pool;
import dev.sluice.metrics.PoolMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Hashes the files of a folder on a pool, through calm load, a spike and overload, and shows what the pool does. */
public final class Demo {

    private static final int MAX_THREADS = 8;
    private static final int CAPACITY = 400;
    private static final Duration PHASE_LENGTH = Duration.ofMillis(2500);
    private static final int ROWS_PER_PHASE = 5;
    private static final long TICK_MILLIS = 10;

    /** Load is a number of jobs to have under way, not a rate, so a phase looks alike on any machine. */
    private record Phase(String name, int jobsUnderWay) {}

    private static final List<Phase> PHASES = List.of(
            new Phase("calm", 1),
            new Phase("spike", CAPACITY / 2),
            new Phase("overload", MAX_THREADS + CAPACITY + 100),
            new Phase("calm", 1));

    private Demo() {}

    /** Takes a folder, by default the current one, and a port for the metrics, by default any that is free. */
    public static void main(String[] args) throws InterruptedException {
        try {
            checkArgument(args.length <= 2, "there are %s arguments, but at most two: FOLDER and PORT.", args.length);
            int port = port(argument(args, 1, "0"));
            Hasher hasher = new Hasher(Folder.scan(Path.of(argument(args, 0, "."))));
            if (!run(hasher, port, PHASE_LENGTH, System.out::println)) {
                System.exit(1);
            }
        } catch (IllegalArgumentException | IOException e) {
            System.err.println("The demo cannot run: " + e.getMessage());
            System.exit(2);
        }
    }

    /** Maven passes null for an empty property, as in {@code -Dfolder=}. */
    private static String argument(String[] args, int index, String otherwise) {
        return index < args.length && args[index] != null ? args[index] : otherwise;
    }

    static int port(String text) {
        Integer port = Ints.tryParse(text);
        checkArgument(
                port != null && port >= 0 && port <= 65_535,
                "port is \"%s\", but must be a number from 0 to 65535. Use 0 for any free port.",
                text);
        return port;
    }

    /** Returns whether the totals add up. */
    static boolean run(Hasher hasher, int port, Duration phaseLength, Consumer<String> out)
            throws IOException, InterruptedException {
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        Pool pool = Sluice.builder("hasher")
                .coreThreads(2)
                .maxThreads(MAX_THREADS)
                .keepAlive(phaseLength.dividedBy(3))
                .queueCapacity(CAPACITY)
                .growth(Growth.THREADS_FIRST)
                .build();
        new PoolMetrics(pool).bindTo(registry);
        Client client = new Client(pool, hasher::hashSome);

        try (pool;
                ScrapeServer server = new ScrapeServer(registry, port)) {
            out.accept(hasher.describeInput());
            out.accept(
                    "Pool: " + pool.config().coreThreads() + " to " + MAX_THREADS + " threads, queue of " + CAPACITY);
            out.accept("Metrics: " + server.address());
            Dashboard dashboard =
                    new Dashboard(pool, registry.get("executor.idle").timer());
            out.accept(Dashboard.HEADING);
            for (Phase phase : PHASES) {
                for (int row = 0; row < ROWS_PER_PHASE; row++) {
                    sustain(client, phase, phaseLength.dividedBy(ROWS_PER_PHASE));
                    out.accept(dashboard.row(phase.name()));
                }
            }
        }

        Totals totals = new Totals(client.counts(), Counts.of(pool.stats()), Counts.of(registry));
        out.accept(totals.table());
        out.accept(hasher.describeOutput());
        client.firstFailure().ifPresent(failure -> out.accept("The first job to fail: " + failure));
        out.accept(totals.addUp() ? "The totals add up." : "The totals DO NOT add up.");
        return totals.addUp();
    }

    private static void sustain(Client client, Phase phase, Duration length) throws InterruptedException {
        long start = System.nanoTime();
        do {
            client.topUpTo(phase.jobsUnderWay());
            TimeUnit.MILLISECONDS.sleep(TICK_MILLIS);
        } while (System.nanoTime() - start < length.toNanos());
    }
}

package dev.sluice.benchmarks.adaptive;

import static com.google.common.base.Preconditions.checkState;
import static dev.sluice.benchmarks.adaptive.Text.format;
import static java.util.concurrent.TimeUnit.MINUTES;

import com.google.common.collect.Tables;
import com.google.common.util.concurrent.MoreExecutors;
import dev.sluice.api.Pool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;

/** Takes each contender through the phases, then overloads {@code maxWait}, and writes the tables and the chart. */
public final class PhasesBenchmark {

    private static final Duration SETTLE = Duration.ofSeconds(3);
    private static final Duration COUNTED = Duration.ofSeconds(2);
    private static final int JDK = Runtime.version().feature();
    private static final int CPUS = Runtime.getRuntime().availableProcessors();

    private final Options options;

    private PhasesBenchmark(Options options) {
        this.options = options;
    }

    /** Takes the options that {@link Options} lists. */
    public static void main(String[] options) throws Exception {
        new PhasesBenchmark(Options.parse(options)).run();
    }

    private void run() throws Exception {
        Files.createDirectories(options.folder());
        String platform =
                format("JDK %d, N = %d CPUs, %s, seed %d", JDK, CPUS, System.getProperty("os.arch"), options.seed());
        if (!options.phases().isEmpty()) {
            Results results = runPhases();
            if (!results.contenders().isEmpty()) {
                String conditions = format(
                        "Phases of %d s, from left to right, counted from %d s after each change. %s.",
                        SETTLE.plus(COUNTED).toSeconds(), SETTLE.toSeconds(), platform);
                Files.writeString(file("phases", "svg"), PhasesChart.svg(results, conditions));
                report("phases", "# Phases\n\n" + conditions + "\n" + new PhasesReport(results).markdown());
            }
        }
        if (options.maxWait()) {
            report(
                    "maxwait",
                    "# maxWait under overload\n\n" + platform + ".\n\n" + MaxWaitBenchmark.run(options.seed()));
        }
        if (options.tenants()) {
            String tenants = TenantsBenchmark.run(options.seed());
            report("tenants", "# Tenants\n\n" + platform + ".\n\n" + tenants + "\n" + SharingBenchmark.run());
        }
        System.out.println("Written to " + options.folder());
    }

    private Results runPhases() throws Exception {
        try (Postgres server = options.phases().contains(PhaseKind.POSTGRES) ? HotRows.startServer() : null) {
            List<Phase> phases = new ArrayList<>();
            for (PhaseKind kind : options.phases()) {
                phases.add(Scenario.draw(kind, options.seed(), server));
            }
            Results results = new Results(
                    phases, yardsticks(phases), Tables.newCustomTable(new EnumMap<>(Contender.class), HashMap::new));
            for (Contender contender : options.contenders()) {
                measure(contender, results);
            }
            return results;
        }
    }

    private Map<Phase, Yardstick> yardsticks(List<Phase> phases) throws Exception {
        SavedSweeps saved = new SavedSweeps(file("sweep", "properties"));
        Map<Phase, Yardstick> yardsticks = new HashMap<>();
        for (Phase phase : phases) {
            Optional<Yardstick> earlier = options.reuseSweeps() ? saved.find(phase) : Optional.empty();
            earlier.ifPresent(
                    found -> System.out.println("Sweep, " + phase.kind().id() + ": saved by an earlier run"));
            Yardstick best = earlier.isPresent() ? earlier.get() : Sweep.run(phase);
            saved.save(phase, best);
            yardsticks.put(phase, best);
        }
        return yardsticks;
    }

    @SuppressWarnings("try") // The trace works on its own thread until it is closed.
    private void measure(Contender contender, Results results) throws Exception {
        for (Phase phase : results.phases()) {
            phase.work().reset();
        }
        System.gc(); // So that no contender pays for the garbage of the one before.
        ExecutorService pool = contender.create();
        try (Load load = Load.start(pool, results.phases().get(0));
                Trace trace = options.trace() && pool instanceof Pool sluice ? Trace.start(sluice, load) : null) {
            for (Phase phase : results.phases()) {
                load.enter(phase);
                Measurement measurement = load.measure(SETTLE, COUNTED);
                results.measurements().put(contender, phase, measurement);
                System.out.println(format(
                        "%s, %s: %s of the best, %,.0f/s, %.1f running (%d needed), %.2f cores",
                        contender.id(),
                        phase.kind().id(),
                        Text.percent(results.share(contender, phase)),
                        measurement.throughput(),
                        measurement.running(),
                        results.yardstick(phase).threadsNeeded(),
                        measurement.cores()));
            }
        } finally {
            MoreExecutors.shutdownAndAwaitTermination(pool, 1, MINUTES);
        }
        checkState(pool.isTerminated(), "%s did not terminate", contender.label);
    }

    private void report(String name, String markdown) throws Exception {
        Files.writeString(file(name, "md"), markdown);
        System.out.println("\n" + markdown);
    }

    private Path file(String name, String extension) {
        return options.folder().resolve(format("%s-jdk%d-seed%d.%s", name, JDK, options.seed(), extension));
    }
}

package dev.sluice.benchmarks;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.openjdk.jmh.runner.RunnerException;

/** Runs the benchmarks, prints each row as it is measured, and writes the tables and the chart. */
public final class Suite {

    private static final String USAGE = """
            Options, in any order:
              headlines  the headline rows on a quiet machine
              quick      the same, in one JVM each
              seed=N     draws the sizes; by default, 1
              once       one JVM for each score, not three
              jvms=N     that many JVMs for each score
              only=TEXT  the rows whose label holds TEXT; give it again for more
              on=NAME    quiet, pinned or crowded; by default, all three
              publish    also write the results into the README and the docs
              out=FOLDER where to write; by default, benchmarks/target/results
            """;

    private final List<String> labels = new ArrayList<>();
    private final Set<Machine> machines = EnumSet.noneOf(Machine.class);
    private Path folder = Path.of("benchmarks", "target", "results");
    private boolean headlinesOnly;
    private boolean publish;
    private int jvms = 3;
    private Plan plan = new Plan(1);

    private Suite(String[] options) {
        for (String option : options) {
            String value = option.substring(option.indexOf('=') + 1);
            if (option.equals("quick")) {
                headlinesOnly = true;
                jvms = 1;
            } else if (option.equals("once")) {
                jvms = 1;
            } else if (option.matches("jvms=[1-9][0-9]?")) {
                jvms = Integer.parseInt(value);
            } else if (option.matches("seed=[0-9]{1,18}")) {
                plan = new Plan(Long.parseLong(value));
            } else if (option.equals("headlines")) {
                headlinesOnly = true;
            } else if (option.equals("publish")) {
                publish = true;
            } else if (option.startsWith("only=")) {
                labels.add(Ascii.toLowerCase(value));
            } else if (option.matches("(?i)on=(quiet|pinned|crowded)")) {
                machines.add(Machine.valueOf(Ascii.toUpperCase(value)));
            } else {
                checkArgument(option.startsWith("out="), "\"%s\" is not an option. %s", option, USAGE);
                folder = Path.of(value);
            }
        }
        if (machines.isEmpty()) {
            machines.addAll(headlinesOnly ? List.of(Machine.QUIET) : List.of(Machine.values()));
        }
        checkArgument(!rows(Machine.QUIET).isEmpty(), "no row's label holds any of %s", labels);
    }

    /** Takes the options that {@link #USAGE} lists. */
    public static void main(String[] options) throws IOException, RunnerException {
        new Suite(options).run();
    }

    private void run() throws IOException, RunnerException {
        int jdk = Runtime.version().feature();
        String platform = "JDK " + jdk + ", " + Runtime.getRuntime().availableProcessors() + " CPUs, "
                + System.getProperty("os.arch") + ", seed " + plan.seed();
        Files.createDirectories(folder);
        StringBuilder report =
                new StringBuilder("# Results on " + platform + "\n\nScores are millions of tasks a second, or"
                        + " microseconds where marked. Pairs are Sluice / best peer.\n");
        StringBuilder details = new StringBuilder("\n## Every score\n");
        for (Machine machine : machines) {
            List<RowResult> results = measure(machine);
            report.append("\n## ").append(machine.title).append("\n\n").append(Tables.summary(results));
            details.append("\n").append(machine.title).append(":\n\n");
            results.forEach(result -> details.append(Tables.detail(result)));
            Files.writeString(folder.resolve("jdk" + jdk + ".md"), report.toString() + details);
            List<RowResult> headlines = results.stream()
                    .filter(result -> machine == Machine.QUIET && result.row().headline)
                    .toList();
            boolean charted = headlines.size()
                    == plan.rows().stream().filter(row -> row.headline).count();
            if (charted) {
                Files.writeString(folder.resolve("jdk" + jdk + ".svg"), Chart.svg(headlines, platform));
            }
            if (publish) {
                Manual.publish(plan, jdk, machine, results, platform);
            }
        }
        System.out.println(report + "\nWritten to " + folder);
    }

    private List<RowResult> measure(Machine machine) throws IOException, RunnerException {
        Path scratch = Files.createDirectories(Path.of("benchmarks", "target"));

        List<Row> rows = rows(machine);
        List<RowResult> results = new ArrayList<>();
        List<Process> neighbours = machine.startNeighbours();
        try {
            // Beside the neighbours, so that half load is half of what they leave.
            long tokens = RealWork.measureTokensPerMillisecond();
            RowRunner runner = new RowRunner(machine.launcher(scratch), tokens, machine, jvms);
            for (Row row : rows) {
                RowResult result = runner.measure(row);
                results.add(result);
                System.out.printf(
                        "%s, %d of %d, %s %s",
                        machine.title,
                        results.size(),
                        rows.size(),
                        Tables.ratio(result.ratio()),
                        Tables.detail(result));
            }
        } finally {
            neighbours.forEach(Process::destroy);
        }
        return results;
    }

    /** Away from a quiet machine, the aim is to keep up with the JDK's pool. */
    private List<Row> rows(Machine machine) {
        boolean quiet = machine == Machine.QUIET;
        return plan.rows().stream()
                .filter(Row::runsOnThisJdk)
                .filter(row -> quiet || row.everywhere || !labels.isEmpty())
                .filter(row -> (headlinesOnly ? row.headline : labels.isEmpty())
                        || labels.stream().anyMatch(Ascii.toLowerCase(row.label)::contains))
                .map(row -> quiet
                        ? row
                        : row.against(Contender.JDK_LINKED, Contender.JDK_ARRAY).aimingAt(1))
                .toList();
    }
}

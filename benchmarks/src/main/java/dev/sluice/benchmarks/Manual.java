package dev.sluice.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Ascii;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Writes results into the manual. Measured rows go to the full tables. The headline tables and the chart are then made
 * from the full tables, so they agree with them however few rows were measured.
 */
final class Manual {

    private static final Path RESULTS = Path.of("benchmarks", "results.md");
    private static final Path PERFORMANCE = Path.of("docs", "performance.md");
    private static final Path README = Path.of("README.md");

    /** The JDK of the headline rows and the chart. */
    private static final int MAIN_JDK = 17;

    private static final int NEWER_JDK = 25;

    private Manual() {}

    /** Replaces the rows that were measured, keeps the others, and removes any that the plan no longer has. */
    static void publish(Plan plan, int jdk, Machine machine, List<RowResult> results, String platform)
            throws IOException {
        Table table = results(jdk, machine);
        Map<String, String> lines = table.read();
        results.forEach(result -> lines.put(result.row().label, Tables.full(result)));
        List<Row> rows =
                plan.rows().stream().filter(row -> lines.containsKey(row.label)).toList();
        table.write(Tables.FULL_HEADER, rows, row -> lines.getOrDefault(row.label, ""));

        Map<String, String> main = results(MAIN_JDK, Machine.QUIET).read();
        Map<String, String> newer = results(NEWER_JDK, Machine.QUIET).read();
        List<Row> headlines = plan.rows().stream()
                .filter(row -> row.headline && main.containsKey(row.label))
                .toList();
        Function<Row, String> mainLine = row -> main.getOrDefault(row.label, "");
        new Table(README, "headlines").write(Tables.BRIEF_HEADER, headlines, mainLine.andThen(Tables::brief));
        new Table(PERFORMANCE, "headlines")
                .write(
                        Tables.headlineHeader(NEWER_JDK),
                        headlines,
                        row -> Tables.headline(mainLine.apply(row), newer.get(row.label)));
        if (jdk == MAIN_JDK) {
            List<RowResult> bars = headlines.stream()
                    .map(row -> Tables.ratioToBestPeer(row, mainLine.apply(row)))
                    .toList();
            Files.writeString(Path.of("docs", "jdk" + jdk + ".svg"), Chart.svg(bars, platform));
        }
    }

    private static Table results(int jdk, Machine machine) {
        return new Table(RESULTS, "JDK " + jdk + ", " + Ascii.toLowerCase(machine.name()));
    }

    /** A table of a Markdown page. It stands between a comment that names it and one that ends it. */
    private record Table(Path page, String name) {

        private static final String END = "\n<!-- end -->";

        /** Returns the lines by their first cell. */
        Map<String, String> read() throws IOException {
            String text = Files.readString(page);
            int start = start(text);
            Map<String, String> lines = new HashMap<>();
            text.substring(start, text.indexOf(END, start))
                    .lines()
                    .filter(line -> line.startsWith("| "))
                    .forEach(line -> lines.put(Tables.labelOf(line), line + "\n"));
            return lines;
        }

        void write(String header, List<Row> rows, Function<Row, String> line) throws IOException {
            String text = Files.readString(page);
            int start = start(text);
            String table = rows.stream().map(line).collect(Collectors.joining("", header, ""));
            Files.writeString(page, text.substring(0, start) + table + text.substring(text.indexOf(END, start)));
        }

        private int start(String text) {
            String opening = "<!-- " + name + " -->\n\n";
            checkState(text.contains(opening), "%s has no table for \"%s\". Add %s and %s.", page, name, opening, END);
            return text.indexOf(opening) + opening.length();
        }
    }
}

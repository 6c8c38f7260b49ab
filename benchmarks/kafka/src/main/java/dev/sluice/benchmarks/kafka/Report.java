package dev.sluice.benchmarks.kafka;

import com.google.common.collect.Lists;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The results as Markdown. */
final class Report {

    private static final String NONE = "-";

    private final Options options;
    private final List<Result> results;
    private final StringBuilder text = new StringBuilder();

    private Report(Options options, List<Result> results) {
        this.options = options;
        this.results = results;
    }

    static String of(Options options, List<Result> results) {
        return new Report(options, results).write();
    }

    private String write() {
        text.append("# Kafka results\n\n")
                .append(
                        "JDK %s on %d %s cores, which the broker shares. Options: `threads=%d seconds=%s jvms=%d seed=%d`.\n"
                                .formatted(
                                        Runtime.version(),
                                        Runtime.getRuntime().availableProcessors(),
                                        System.getProperty("os.arch"),
                                        options.threads(),
                                        options.seconds(),
                                        options.jvms(),
                                        options.seed()))
                .append(
                        "The [README](README.md) has the method. With several JVMs, a cell is the median and the range.\n")
                .append("A * marks a contender that was cut short, and scored on what it had finished.\n");
        byContender("Records a second", results, Result::describeRate);
        byContender("CPU for each record, in microseconds", results, Result::describeCpu);
        byContender(
                "Share of the limit that the threads or the hottest key set",
                results.stream().filter(result -> !result.row().isEmpty()).toList(),
                Result::describeShare);
        Entry fixed = new Entry(Contender.SLUICE, options.threads());
        compare(
                "Sluice against the best key-parallel peer",
                fixed::equals,
                entry -> entry.contender().isKeyParallelPeer());
        compare(
                "Sluice with no size against its best fixed size",
                entry -> entry.contender() == Contender.ADAPTIVE,
                entry -> entry.contender() == Contender.SLUICE);
        byContender(
                "Settings",
                results.stream()
                        .filter(result -> !result.settings().values().isEmpty())
                        .toList(),
                result -> "`" + result.settings() + "`");
        return text.toString();
    }

    private void byContender(String title, List<Result> shown, Function<Result, String> cell) {
        List<Entry> columns = shown.stream()
                .map(Result::entry)
                .distinct()
                .sorted(Comparator.comparing(Entry::contender).thenComparing(Entry::threads))
                .toList();
        heading(title, Lists.transform(columns, Entry::name));
        for (Row row : shown.stream().map(Result::row).distinct().toList()) {
            line(
                    row.name(),
                    Lists.transform(
                            columns,
                            column -> find(row, column::equals)
                                    .findAny()
                                    .map(cell)
                                    .orElse(NONE)));
        }
    }

    private void compare(String title, Predicate<Entry> subject, Predicate<Entry> rivals) {
        heading(title, List.of("Records a second", "Best", "Its records a second", "Ratio"));
        for (Row row : options.rows()) {
            fastest(row, subject)
                    .ifPresent(ours -> fastest(row, rivals)
                            .ifPresent(best -> line(
                                    row.name(),
                                    List.of(
                                            ours.describeRate(),
                                            best.entry().name(),
                                            best.describeRate(),
                                            String.format(Locale.ROOT, "%.2f", ours.perSecond() / best.perSecond())))));
        }
    }

    private Optional<Result> fastest(Row row, Predicate<Entry> among) {
        return find(row, among).filter(result -> !result.failed()).max(Comparator.comparingDouble(Result::perSecond));
    }

    private Stream<Result> find(Row row, Predicate<Entry> among) {
        return results.stream().filter(result -> result.row().equals(row) && among.test(result.entry()));
    }

    private void heading(String title, List<String> columns) {
        text.append("\n## ").append(title).append("\n\n");
        line("Row", columns);
        text.append("|---|").append("---:|".repeat(columns.size())).append('\n');
    }

    private void line(String first, List<String> cells) {
        text.append("| ").append(first).append(" |");
        cells.forEach(cell -> text.append(' ').append(cell).append(" |"));
        text.append('\n');
    }
}

package dev.sluice.benchmarks.service;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The results as Markdown. */
final class Report {

    /** One row of the table. The load is a multiple of capacity. */
    record Cell(int connections, double load, Contender contender) {}

    /** CPU is in cores. The limit is the one in force at the end, and is empty without Sluice. */
    record Result(Tally tally, double serverCpu, double clientCpu, String limit) {}

    private final Map<Integer, Double> sweep;
    private final Map<Cell, Result> results = new LinkedHashMap<>();

    /** @param sweep answers a second in a closed loop, by the number of clients */
    Report(Map<Integer, Double> sweep) {
        this.sweep = sweep;
    }

    double capacity() {
        return Collections.max(sweep.values());
    }

    int bestClients() {
        return Collections.max(sweep.entrySet(), Map.Entry.comparingByValue()).getKey();
    }

    void add(Cell cell, Result result) {
        results.put(cell, result);
    }

    String describeCapacity() {
        return format(
                "Java %s on %d processors. Capacity is %.0f answers a second. By closed-loop clients: %s.",
                Runtime.version(),
                Runtime.getRuntime().availableProcessors(),
                capacity(),
                sweep.entrySet().stream()
                        .map(level -> format("%.0f with %d", level.getValue(), level.getKey()))
                        .collect(joining(", ")));
    }

    String row(Cell cell, Result result) {
        Tally tally = result.tally;
        return format(
                "%s %.0f%% | %,d | %,d | %,d | %s | %s | %.2f | %.2f | %s |",
                label(cell),
                100 * tally.usefulPerSecond() / capacity(),
                tally.refused(),
                tally.late(),
                tally.errors(),
                millis(tally.latency(50)),
                millis(tally.latency(99)),
                result.serverCpu,
                result.clientCpu,
                result.limit);
    }

    /** @param rechecks answers a second with the best number of clients, after each group of rows */
    String toMarkdown(List<Double> rechecks) {
        StringBuilder page = new StringBuilder(describeCapacity());
        page.append(rechecks.stream()
                .map(pace -> format("%.0f", pace))
                .collect(joining(", ", " After each group of rows, the best of those gave ", ".\n\n")));
        page.append("""
                | Connections | Load | Contender | Useful, of capacity | Refused | Late | Errors | p50, ms | p99, ms \
                | Server's cores | Client's cores | Last limit |
                |--:|--:|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|
                """);
        results.forEach((cell, result) -> page.append(row(cell, result)).append('\n'));
        page.append("""

                Sluice's figures over its peers'. Latency is over that of the same kind of threads without Sluice.

                | Connections | Load | Contender | Useful, over Tomcat's defaults | Useful, over virtual threads | p50 | p99 |
                |--:|--:|---|--:|--:|--:|--:|
                """);
        results.keySet().stream()
                .filter(cell -> cell.contender.isSluice())
                .forEach(cell -> page.append(ratios(cell)).append('\n'));
        return page.toString();
    }

    private String ratios(Cell cell) {
        Contender sameThreads = cell.contender.isVirtual() ? Contender.VIRTUAL : Contender.TOMCAT;
        return format(
                "%s %s | %s | %s | %s |",
                label(cell),
                ratio(cell, Contender.TOMCAT, Tally::usefulPerSecond),
                ratio(cell, Contender.VIRTUAL, Tally::usefulPerSecond),
                ratio(cell, sameThreads, tally -> tally.latency(50)),
                ratio(cell, sameThreads, tally -> tally.latency(99)));
    }

    private String ratio(Cell cell, Contender peer, ToDoubleFunction<Tally> figure) {
        Result ours = results.get(cell);
        Result theirs = results.get(new Cell(cell.connections, cell.load, peer));
        if (ours == null || theirs == null) {
            return "not run";
        }
        double divisor = figure.applyAsDouble(theirs.tally);
        if (divisor == 0 || Double.isInfinite(divisor)) {
            return divisor == 0 ? "peer had none" : "peer was late";
        }
        double ratio = figure.applyAsDouble(ours.tally) / divisor;
        return Double.isInfinite(ratio) ? "late" : format("%.2fx", ratio);
    }

    private static String label(Cell cell) {
        return format("| %d | %.1fx | %s |", cell.connections, cell.load, cell.contender.title);
    }

    private static String millis(double latency) {
        return Double.isInfinite(latency) ? "late" : format("%.1f", latency);
    }

    @FormatMethod
    private static String format(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
    }
}

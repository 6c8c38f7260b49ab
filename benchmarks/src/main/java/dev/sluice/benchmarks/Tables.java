package dev.sluice.benchmarks;

import com.google.common.base.Splitter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Results as Markdown. */
final class Tables {

    static final String FULL_HEADER = line(
                    "Workload",
                    "Sizes",
                    "Sluice",
                    "Best peer",
                    "Ratio",
                    "Range",
                    "First second",
                    "To JDK, linked",
                    "CPU ns per task",
                    "Bytes per task")
            + line("---", "---", "--:", "---", "--:", "--:", "--:", "--:", "--:", "--:");

    static final String BRIEF_HEADER =
            line("Workload", "To the best peer", "To the JDK's pool, linked queue") + line("---", "--:", "--:");

    // Columns of FULL_HEADER.
    private static final int LABEL = 0;
    private static final int SLUICE = 2;
    private static final int PEER = 3;
    private static final int RATIO = 4;
    private static final int FIRST_SECOND = 6;
    private static final int TO_LINKED = 7;

    private Tables() {}

    /** The table of one run, and the rows that fell short of their targets. Targets are not published. */
    static String summary(List<RowResult> results) {
        StringJoiner missed = new StringJoiner("\n- ", "\nShort of the target:\n\n- ", "\n").setEmptyValue("");
        results.stream()
                .filter(result -> !result.meetsTarget())
                .forEach(result -> missed.add(
                        result.row().label + ": " + ratio(result.ratio()) + ", against " + ratio(result.row().target)));
        return results.stream().map(Tables::full).collect(Collectors.joining("", FULL_HEADER, missed.toString()));
    }

    /** A line of the full tables. */
    static String full(RowResult result) {
        Row row = result.row();
        Score sluice = result.score(row.sluice);
        Score peer = result.score(result.bestPeer());
        return line(
                row.label,
                row.sizes(),
                value(row, sluice),
                value(row, peer) + " " + result.bestPeer().label,
                ratio(result.ratio()),
                ratio(result.ratios().getMin()) + " to " + ratio(result.ratios().getMax()),
                row.isReading() ? "" : ratio(result.firstSecondRatio()),
                result.scores().containsKey(Contender.JDK_LINKED) ? ratio(result.ratioTo(Contender.JDK_LINKED)) : "",
                row.isReading() ? "" : cpu(sluice) + " / " + cpu(peer),
                row.isReading() ? "" : Math.round(sluice.bytes()) + " / " + Math.round(peer.bytes()));
    }

    /** Shortens a line of the full tables for the README. */
    static String brief(String full) {
        return line(labelOf(full), cell(full, RATIO), cell(full, TO_LINKED));
    }

    static String headlineHeader(int otherJdk) {
        return line(
                        "Workload",
                        "Sluice",
                        "Best peer",
                        "Ratio",
                        "First second",
                        "To JDK, linked",
                        "Ratio on JDK " + otherJdk)
                + line("---", "--:", "---", "--:", "--:", "--:", "--:");
    }

    /** Shortens a line of the full tables for the performance page, and adds the same row's ratio on another JDK. */
    static String headline(String full, @Nullable String onOtherJdk) {
        return line(
                labelOf(full),
                cell(full, SLUICE),
                cell(full, PEER),
                cell(full, RATIO),
                cell(full, FIRST_SECOND),
                cell(full, TO_LINKED),
                onOtherJdk == null ? "" : cell(onOtherJdk, RATIO));
    }

    /** Reads back what the chart shows of a line of the full tables. The scores are relative: only their ratio holds. */
    static RowResult ratioToBestPeer(Row row, String full) {
        Contender peer = row.peers.stream()
                .filter(candidate -> cell(full, PEER).endsWith(" " + candidate.label))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("\"" + cell(full, PEER) + "\" names no peer of \""
                        + row.label + "\". Publish that row again."));
        double ratio = Double.parseDouble(cell(full, RATIO).replace("x", ""));
        Score sluice = new Score(row.isCost() ? 1 / ratio : ratio, 0, 0, 0, 0);
        return new RowResult(
                row, Map.of(row.sluice, List.of(sluice), peer, List.of(new Score(1, 0, 0, 0, 0))), Map.of());
    }

    static String labelOf(String line) {
        return cell(line, LABEL);
    }

    private static String cell(String line, int column) {
        return Splitter.on('|').trimResults().splitToList(line).get(column + 1);
    }

    /** Every score of every contender, which shows the spread between JVMs. */
    static String detail(RowResult result) {
        Row row = result.row();
        StringJoiner full = new StringJoiner("; ", "- " + row.label + ": ", ".");
        result.scores()
                .forEach((contender, scores) -> full.add(scores.stream()
                        .map(score -> value(row, score))
                        .collect(Collectors.joining(" ", contender.label + " ", ""))));
        StringJoiner trials = new StringJoiner("; ", " Short runs: ", ".").setEmptyValue("");
        result.trials().forEach((peer, score) -> trials.add(peer.label + " " + value(row, score)));
        return full.toString() + trials + "\n";
    }

    static String ratio(double ratio) {
        return String.format(Locale.ROOT, ratio < 10 ? "%.2fx" : "%.1fx", ratio);
    }

    private static String value(Row row, Score score) {
        return row.isCost() ? digits(score.value()) + " µs" : digits(score.value() / 1e6);
    }

    private static String cpu(Score score) {
        return digits(score.cores() * 1e9 / score.value());
    }

    private static String digits(double number) {
        return BigDecimal.valueOf(number)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }

    private static String line(String... cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }
}

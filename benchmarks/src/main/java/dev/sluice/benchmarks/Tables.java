package dev.sluice.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Results as Markdown. */
final class Tables {

    private Tables() {}

    static final String HEADER = line(
                    "Workload",
                    "Sluice",
                    "Best peer",
                    "Ratio",
                    "Target",
                    "To JDK, linked",
                    "CPU ns per task",
                    "Bytes per task",
                    "JVMs")
            + line("---", "--:", "---", "--:", "---", "--:", "--:", "--:", "--:");

    static final String BRIEF_HEADER =
            line("Workload", "To the best peer", "To the JDK's pool, linked queue") + line("---", "--:", "--:");

    static String summary(List<Outcome> outcomes) {
        return outcomes.stream().map(Tables::summary).collect(Collectors.joining("", HEADER, ""));
    }

    static String brief(Outcome outcome) {
        return line(outcome.row().label(), ratio(outcome.ratio()), toLinked(outcome));
    }

    /** The first cell of a line. */
    static String labelOf(String line) {
        return line.substring(2, line.indexOf(" |"));
    }

    private static String toLinked(Outcome outcome) {
        return outcome.scores().containsKey(Contender.JDK_LINKED) ? ratio(outcome.ratioTo(Contender.JDK_LINKED)) : "";
    }

    static String summary(Outcome outcome) {
        Row row = outcome.row();
        Score sluice = outcome.score(row.sluice());
        Score peer = outcome.score(outcome.bestPeer());
        return line(
                row.label(),
                value(row, sluice),
                value(row, peer) + " " + outcome.bestPeer().label,
                ratio(outcome.ratio()),
                row.target() == Row.NO_TARGET
                        ? ""
                        : digits(row.target()) + (outcome.meetsTarget() ? " met" : " **short**"),
                toLinked(outcome),
                row.isReading() ? "" : cpu(sluice) + " / " + cpu(peer),
                row.isReading() ? "" : Math.round(sluice.bytes()) + " / " + Math.round(peer.bytes()),
                String.valueOf(outcome.jvms()));
    }

    /** Every score of every contender, which shows the spread between JVMs. */
    static String detail(Outcome outcome) {
        Row row = outcome.row();
        StringJoiner full = new StringJoiner("; ", "- " + row.label() + ": ", ".");
        outcome.scores()
                .forEach((contender, scores) -> full.add(scores.stream()
                        .map(score -> value(row, score))
                        .collect(Collectors.joining(" ", contender.label + " ", ""))));
        StringJoiner trials = new StringJoiner("; ", " Short runs: ", ".").setEmptyValue("");
        outcome.trials().forEach((peer, score) -> trials.add(peer.label + " " + value(row, score)));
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

package dev.sluice.benchmarks.adaptive;

import static dev.sluice.benchmarks.adaptive.Contender.SLUICE;
import static dev.sluice.benchmarks.adaptive.Text.format;
import static dev.sluice.benchmarks.adaptive.Text.percent;
import static java.util.stream.Collectors.joining;

import java.util.function.BiFunction;
import java.util.function.Function;

/** The results of the phases as Markdown. */
final class PhasesReport {

    private final Results results;

    PhasesReport(Results results) {
        this.results = results;
    }

    String markdown() {
        return "\n## Share of the best fixed size's throughput\n\n" + shares() + verdict()
                + "\n## Mean tasks running at once\n\n" + header("")
                + row(
                        "*Threads needed*",
                        phase -> format("*%,d*", results.yardstick(phase).threadsNeeded())) + "\n"
                + rows(this::running)
                + "\n## CPU cores used, without PostgreSQL's\n\n" + header("")
                + rows((contender, phase) ->
                        format("%.2f", results.measurement(contender, phase).cores()))
                + "\n## The phases, in order\n\n" + phases();
    }

    private String shares() {
        StringBuilder table = new StringBuilder(header(" Worst phase |"));
        for (Contender contender : results.contenders()) {
            table.append(row(contender.label, phase -> percent(results.share(contender, phase))))
                    .append(format(
                            " **%s** (%s) |\n",
                            percent(results.worstShare(contender)),
                            results.worstPhase(contender).kind().label));
        }
        return table.toString();
    }

    private String verdict() {
        return results.bestPeer()
                .filter(peer -> results.contenders().contains(SLUICE))
                .map(peer -> format(
                        "\nSluice's worst phase is %.2fx that of the best peer (%s).\n",
                        results.worstShare(SLUICE) / results.worstShare(peer), peer.label))
                .orElse("");
    }

    private String running(Contender contender, Phase phase) {
        double running = results.measurement(contender, phase).running();
        return format(
                "%,.0f (%.1fx)", running, running / results.yardstick(phase).threadsNeeded());
    }

    private String phases() {
        StringBuilder table = new StringBuilder(
                "| Phase | A task | Best size | Its tasks a second | Threads needed |\n|---|---|--:|--:|--:|\n");
        for (Phase phase : results.phases()) {
            Yardstick best = results.yardstick(phase);
            table.append(format(
                    "| %s | %s | %,d | %,.0f | %,d |\n",
                    phase.kind().label, phase.description(), best.bestSize(), best.throughput(), best.threadsNeeded()));
        }
        return table.toString();
    }

    private String header(String lastColumn) {
        return row("Pool", phase -> phase.kind().label) + lastColumn + "\n|---|"
                + "--:|".repeat(results.phases().size()) + (lastColumn.isEmpty() ? "\n" : "---|\n");
    }

    private String rows(BiFunction<Contender, Phase, String> cell) {
        return results.contenders().stream()
                .map(contender -> row(contender.label, phase -> cell.apply(contender, phase)) + "\n")
                .collect(joining());
    }

    private String row(String label, Function<Phase, String> cell) {
        return results.phases().stream().map(cell).collect(joining(" | ", "| " + label + " | ", " |"));
    }
}

package dev.sluice.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Writes results into the tables of the README and the docs. Each table stands between two comments that name it. */
final class Manual {

    private static final String END = "\n<!-- end -->";

    private Manual() {}

    /** Replaces the rows that were measured, keeps the others, and drops any that the plan no longer has. */
    static void update(Path page, String table, String header, List<Outcome> outcomes, Function<Outcome, String> line)
            throws IOException {
        String text = Files.readString(page);
        String opening = "<!-- " + table + " -->\n\n";
        checkState(text.contains(opening), "%s has no table for \"%s\". Add %s and %s.", page, table, opening, END);
        int start = text.indexOf(opening) + opening.length();
        int end = text.indexOf(END, start);

        Map<String, String> lines = new HashMap<>();
        text.substring(start, end)
                .lines()
                .filter(old -> old.startsWith("| "))
                .forEach(old -> lines.put(Tables.labelOf(old), old + "\n"));
        outcomes.forEach(outcome -> lines.put(outcome.row().label(), line.apply(outcome)));
        String rows = Plan.all()
                .map(row -> lines.get(row.label()))
                .filter(Objects::nonNull)
                .collect(Collectors.joining());
        Files.writeString(page, text.substring(0, start) + header + rows + text.substring(end));
    }
}

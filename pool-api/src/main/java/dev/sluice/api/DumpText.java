package dev.sluice.api;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Joiner;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A {@link PoolDump} for people. Users' text is kept to one line, so that it cannot pass for part of the dump. */
final class DumpText {

    private static final int MOST_LISTED = 10;
    private static final int MOST_GROUPS = 20;
    private static final int LONGEST_TEXT = 200;

    private final StringBuilder text = new StringBuilder();

    private DumpText() {}

    static String of(PoolDump dump) {
        DumpText page = new DumpText();
        page.summarize(dump);
        dump.busy().stream().limit(MOST_GROUPS).forEach(page::describe);
        if (dump.busy().size() > MOST_GROUPS) {
            page.line("and " + (dump.busy().size() - MOST_GROUPS) + " smaller groups of threads");
        }
        return page.text.toString();
    }

    private void summarize(PoolDump dump) {
        PoolStats stats = dump.stats();
        line("Pool \"" + dump.name() + "\" is " + stats.state() + (dump.paused() ? " and PAUSED" : "") + ": "
                + stats.active() + " of " + stats.threads() + " threads busy, " + load(stats));
        dump.deadlocks().forEach(deadlock -> line("DEADLOCK: " + deadlock));
        line("Settings: "
                + Joiner.on(", ").withKeyValueSeparator('=').join(dump.config().toSettings()));
        line("Ended: " + nonZero(stats.endings()));
        line("Refusals: " + nonZero(stats.rejections()));
        dump.lanes()
                .forEach((name, lane) -> line("Lane \"" + name + "\": " + lane.active() + " running, " + load(lane)
                        + "; refusals: " + nonZero(lane.rejections())));
        line("Queued: " + kinds(dump.queued()));
    }

    private void describe(PoolDump.Busy group) {
        line("");
        int count = group.threads().size();
        line(count + (count == 1 ? " thread " : " threads ") + group.state()
                + (group.longestRun().isZero()
                        ? ""
                        : " after up to " + group.longestRun().truncatedTo(ChronoUnit.MILLIS))
                + " in " + kinds(group.tasks()));
        line("  threads: " + first(group.threads()));
        if (group.waitingFor() != null) {
            line("  waiting for " + group.waitingFor());
        }
        group.stack().forEach(frame -> line("    at " + frame));
        if (group.owner() != null) {
            line("  held by \"" + group.owner() + "\"");
            group.ownerStack().forEach(frame -> line("    at " + frame));
        }
    }

    private static String load(PoolStats stats) {
        return stats.queued() + " queued"
                + (stats.oldestWait().isZero()
                        ? ""
                        : " (the oldest for " + stats.oldestWait().truncatedTo(ChronoUnit.MILLIS) + ")")
                + (stats.scheduled() == 0 ? "" : ", " + stats.scheduled() + " scheduled")
                + (stats.blockedSubmitters() == 0 ? "" : ", " + stats.blockedSubmitters() + " submitters blocked");
    }

    private static String nonZero(Map<? extends Enum<?>, Long> counts) {
        return first(counts.entrySet().stream()
                .filter(count -> count.getValue() != 0)
                .map(count -> count.getValue() + " "
                        + Ascii.toLowerCase(count.getKey().name()).replace('_', ' '))
                .toList());
    }

    private static String kinds(Map<String, Integer> counts) {
        return first(counts.entrySet().stream()
                .map(kind -> kind.getValue() + " x " + kind.getKey())
                .toList());
    }

    private static String first(List<String> items) {
        String listed = items.stream()
                .limit(MOST_LISTED)
                .map(item -> Ascii.truncate(item, LONGEST_TEXT, "..."))
                .collect(Collectors.joining(", "));
        return items.isEmpty()
                ? "none"
                : items.size() > MOST_LISTED ? listed + " and " + (items.size() - MOST_LISTED) + " more" : listed;
    }

    private void line(String line) {
        text.append(CharMatcher.javaIsoControl().replaceFrom(line, '?')).append('\n');
    }
}

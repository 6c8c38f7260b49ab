package dev.sluice.api;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Joiner;
import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A {@link PoolDump} for people. Users' text is kept to one line, so that it cannot pass for part of the dump. */
final class DumpText {

    private static final int MOST_LISTED = 10;
    private static final int MOST_GROUPS = 20;
    private static final int MOST_LANES = 20;
    private static final int LONGEST_TEXT = 200;
    private static final int INNERMOST_FRAMES = 24;
    private static final int OUTERMOST_FRAMES = 8;

    /**
     * The classes on top of any parked thread's stack, which say nothing of what it waits for. Not static: a dump may be
     * taken with the heap full, and a class whose initializer fails is dead for good.
     */
    private final Pattern parking = Pattern.compile("jdk\\.internal\\..*|java\\.lang\\.(VirtualThread|System\\$).*"
            + "|.*\\.locks\\.(LockSupport|AbstractQueued\\w+)|dev\\.sluice\\.internal\\.wait\\..*");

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
        explainSize(dump.config(), stats);
        Map<String, String> settings =
                Maps.filterValues(dump.config().toSettings(), value -> !value.equals("none") && !value.equals("false"));
        line("Settings: "
                + Joiner.on("; ").withKeyValueSeparator('=').join(Maps.transformValues(settings, DumpText::plain)));
        line("Ended: " + nonZero(stats.endings()));
        line("Refusals: " + nonZero(stats.rejections()));
        listLanes(dump.lanes());
        line("Queued: " + kinds(dump.queued()));
    }

    /** There may be thousands, so only those with something to show have a line, the longest queue first. */
    private void listLanes(Map<String, PoolStats> lanes) {
        List<Map.Entry<String, PoolStats>> shown = lanes.entrySet().stream()
                .filter(lane -> hasWork(lane.getValue()) || hasRefused(lane.getValue()))
                .collect(Comparators.greatest(
                        MOST_LANES,
                        Map.Entry.comparingByValue(
                                Comparator.comparingInt(PoolStats::queued).thenComparingInt(PoolStats::active))));
        for (Map.Entry<String, PoolStats> entry : shown) {
            PoolStats lane = entry.getValue();
            line("Lane \"" + entry.getKey() + "\": " + lane.active() + " running, " + load(lane) + "; refusals: "
                    + nonZero(lane.rejections()));
        }
        if (shown.size() < lanes.size()) {
            line("Lanes: " + lanes.size() + " open, "
                    + lanes.values().stream().filter(DumpText::hasWork).count() + " with work");
        }
    }

    private static boolean hasWork(PoolStats lane) {
        return lane.active() > 0 || lane.queued() > 0 || lane.blockedSubmitters() > 0;
    }

    private static boolean hasRefused(PoolStats lane) {
        return lane.rejections().values().stream().anyMatch(count -> count > 0);
    }

    /** Raising max-threads is the first thing that people try, and here it would do nothing. */
    private void explainSize(PoolConfig config, PoolStats stats) {
        int queued = stats.queued() - stats.queuedInLanes();
        if (config.growth() == Growth.QUEUE_FIRST
                && queued > 0
                && queued < config.queueCapacity()
                && stats.active() >= Math.max(1, config.coreThreads())
                && stats.threads() < config.maxThreads()) {
            line("Note: under queue-first, threads above core-threads start only when the queue is full. To start them"
                    + " now, raise core-threads or set growth=threads-first.");
        }
    }

    private void describe(PoolDump.Busy group) {
        line("");
        int count = group.threads().size();
        line(count + (count == 1 ? " thread " : " threads ") + group.state()
                + (group.longestRun().isZero() ? "" : ", busy for up to " + plain(group.longestRun()))
                + ": " + kinds(group.tasks()));
        line("  threads: " + first(group.threads()));
        if (group.waitingFor() != null) {
            line("  waiting for " + group.waitingFor());
        }
        trace(group.stack());
        if (group.owner() != null) {
            line("  held by \"" + group.owner() + "\"");
            trace(group.ownerStack());
        }
    }

    /** Of a deep stack, shows both ends: what the thread is doing, and the task that led there. */
    private void trace(List<StackTraceElement> stack) {
        List<StackTraceElement> frames = stack.stream()
                .dropWhile(frame -> parking.matcher(frame.getClassName()).matches())
                .toList();
        int skipped = frames.size() - INNERMOST_FRAMES - OUTERMOST_FRAMES;
        if (skipped > 1) {
            frames.subList(0, INNERMOST_FRAMES).forEach(this::frame);
            line("    ... " + skipped + " frames");
            frames.subList(INNERMOST_FRAMES + skipped, frames.size()).forEach(this::frame);
        } else {
            frames.forEach(this::frame);
        }
    }

    /** Leaves out the class loader and the module. */
    private void frame(StackTraceElement frame) {
        line("    at "
                + new StackTraceElement(
                        frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber()));
    }

    private static String plain(Duration time) {
        return plain(time.truncatedTo(ChronoUnit.MILLIS).toString());
    }

    /** Turns PT1M30S into 1m30s, which is as good as a setting. */
    private static String plain(String value) {
        return value.startsWith("PT") ? Ascii.toLowerCase(value.substring(2)) : value;
    }

    private static String load(PoolStats stats) {
        return stats.queued() + " queued"
                + (stats.oldestWait().isZero() ? "" : " (the oldest for " + plain(stats.oldestWait()) + ")")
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
